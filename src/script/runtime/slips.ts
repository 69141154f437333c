// A misspelt event or path is no error in JQL, and gives an empty result. This says so in a note.

import type { Accessor } from "./accessors";
import type { Plan } from "./extension";
import { native } from "./native";
import { isSlip, nearest } from "./spelling";

const EVENT_FIELDS = ["name", "distinct_id", "labels", "time", "sampling_factor", "dataset"];

const note = (text: string): unknown => native.call("note", text);

/** None if the store has that name. */
const otherProperties = (name: string): string[] =>
  native.call("otherPropertyNames", { name, profile: false }) as string[];

function slipFor(name: string, others: string[]): string | undefined {
  const near = nearest(name, others);
  return near !== undefined && isSlip(name, near) ? near : undefined;
}

function checkPath(accessor: Accessor | undefined): void {
  if (accessor && "inputs" in accessor) accessor.inputs.forEach(checkPath);
  if (accessor?.kind !== "path" || accessor.path.length === 0) return;
  const { path } = accessor;
  const inside = path[0] === "properties";
  if (path.length !== (inside ? 2 : 1) || EVENT_FIELDS.includes(path[0])) return;
  const name = path[path.length - 1];
  const others = otherProperties(name);
  const meant = others.length === 0 && !inside ? name : slipFor(name, others);
  if (meant === undefined) return;
  const [wrong, right] = [path.join("."), `properties.${meant}`].map((text) => JSON.stringify(text));
  note(`No event has ${wrong}. Did you mean ${right}?`);
}

export function noteSlips({ source, steps }: Plan): void {
  if (source.kind !== "events") return;
  const first = steps.find((step) => step.kind !== "filter");
  if (first?.kind === "extension") return; // An analysis checks its own names.
  for (const { event } of source.event_selectors ?? []) {
    if (event === undefined) continue;
    const meant = slipFor(event, native.call("otherEventNames", event) as string[]);
    if (meant === undefined) continue;
    note(`No event is named ${JSON.stringify(event)}. Did you mean ${JSON.stringify(meant)}?`);
  }
  if (!first || first.operator) return;
  const inputs = (first.reducers ?? []).map((reducer) => reducer.input);
  [first.accessor, ...(first.keys ?? []), ...inputs].forEach(checkPath);
}
