// The query in the editor, and those that this browser keeps.

import { batch } from "@preact/signals";

import { stored } from "../stored";

export interface Query {
  name: string;
  script: string;
  params?: string;
}

export interface PastQuery extends Query {
  time: number;
  outcome: string;
}

const HISTORY_LENGTH = 50;
const HISTORY_CHARACTERS = 1_000_000;

declare const EXAMPLES: Query[];
export const examples = EXAMPLES;
const first = examples.find(({ name }) => name === "Daily events")!;

export const name = stored("name", first.name);
export const script = stored("script", first.script);
export const params = stored("params", "");
export const saved = stored<Query[]>("saved", [], { shared: true });
export const history = stored<PastQuery[]>("history", [], { shared: true });

export const draft = (): Query => ({
  name: name.value,
  script: script.value,
  params: params.value,
});
export const sameText = (a: Query, b: Query) =>
  a.script === b.script && (a.params ?? "") === (b.params ?? "");

export function remember(query: Query, outcome: string): void {
  const all = [
    { ...query, outcome, time: Date.now() },
    ...history.value.filter((past) => !sameText(past, query)),
  ];
  let room = HISTORY_CHARACTERS;
  history.value = all.slice(0, HISTORY_LENGTH).filter((past) => {
    const size = JSON.stringify(past).length;
    const fits = size <= room;
    if (fits) room -= size;
    return fits;
  });
}

export const BLANK: Query = {
  name: "Untitled",
  script: "function main() {\n  return Events().limit(100);\n}\n",
};

/** Puts a query in the editor. One that would be lost goes to the history first. */
export function replaceDraft(query: Query): void {
  const old = draft();
  const kept = [BLANK, ...examples, ...saved.value, ...history.value].some((other) =>
    sameText(other, old),
  );
  if (!kept && old.script.trim()) remember(old, "Not run");
  batch(() => {
    name.value = query.name;
    script.value = query.script;
    params.value = query.params ?? "";
  });
}

export function forget(title: string): void {
  saved.value = saved.value.filter((query) => query.name !== title);
}

export function saveAs(title: string): void {
  name.value = title;
  forget(title);
  saved.value = [...saved.value, draft()].sort((a, b) => a.name.localeCompare(b.name));
}
