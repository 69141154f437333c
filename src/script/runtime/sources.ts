// The options of Events, People and join, as the plan's data.

import { DAY } from "./dates";
import { describe } from "./inspect";
import { isArray, isObject, native } from "./native";

interface SelectorEntry {
  event?: string;
  selector?: string;
  label?: string;
}

export interface Source {
  kind: "events" | "people" | "join" | "reader" | "extension";
  /** These two are for the last two kinds. */
  name?: string;
  options?: unknown;
  from?: number;
  to?: number;
  event_selectors?: SelectorEntry[];
  user_selectors?: SelectorEntry[];
  join_selectors?: SelectorEntry[];
  lone_events?: boolean;
  lone_profiles?: boolean;
}

function toOptions(value: unknown, owner: string): Record<string, unknown> {
  if (value === undefined || value === null) return {};
  if (isObject(value) && !isArray(value)) return value;
  throw new TypeError(`${owner} takes an object, not ${describe(value)}`);
}

function toDay(value: unknown, name: string): number | undefined {
  if (value === undefined || value === null) return undefined;
  const text = value instanceof Date ? value.toJSON() : value;
  const day =
    typeof text === "string" ? native.parseDate(text.replace(/[T ]\d\d?:\d\d.*/, "")) : undefined;
  if (day !== undefined) return day;
  throw new RangeError(`${name} must be a date written as YYYY-MM-DD, not ${describe(value)}`);
}

function toText(value: unknown, name: string): string | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value === "string") return value;
  throw new TypeError(`${name} must be a string, not ${describe(value)}`);
}

function toEntries(
  list: unknown,
  name: string,
  scope: "event" | "profile" | "join",
): SelectorEntry[] {
  if (list === undefined || list === null) return [];
  if (!isArray(list)) throw new TypeError(`${name} must be a list, not ${describe(list)}`);
  return Array.from(list, (item) => {
    const entry = toOptions(item, `each entry of ${name}`);
    const selector = toText(entry.selector, `a selector in ${name}`);
    if (selector) native.checkSelector(selector, scope);
    if (scope === "profile") return { selector };
    const event = toText(entry.event, `an event in ${name}`);
    return { event, selector, label: toText(entry.label, `a label in ${name}`) };
  });
}

export function eventSource(value: unknown): Source {
  const options = toOptions(value, "Events");
  const from = toDay(options.from_date, "from_date");
  const last = toDay(options.to_date, "to_date");
  if (from !== undefined && last !== undefined && from > last) {
    throw new RangeError(
      `from_date ${describe(options.from_date)} is after to_date ${describe(options.to_date)}`,
    );
  }
  return {
    kind: "events",
    from,
    to: last === undefined ? undefined : last + DAY,
    event_selectors: toEntries(options.event_selectors, "event_selectors", "event"),
  };
}

export function peopleSource(value: unknown): Source {
  const list = toOptions(value, "People").user_selectors;
  return { kind: "people", user_selectors: toEntries(list, "user_selectors", "profile") };
}

/** `left` and `right` are undefined unless they are bare sources. */
export function joinSource(
  left: Source | undefined,
  right: Source | undefined,
  value: unknown,
): Source {
  const eventsFirst = left?.kind === "events";
  const [events, people] = eventsFirst ? [left, right] : [right, left];
  if (events?.kind !== "events" || people?.kind !== "people") {
    throw new TypeError("join takes Events(…) and People(…), with no transformations on either");
  }
  const options = toOptions(value, "join");
  const type = options.type ?? "full";
  if (type !== "full" && type !== "inner" && type !== "left" && type !== "right") {
    throw new RangeError(`a join's type is full, inner, left or right, not ${describe(type)}`);
  }
  return {
    ...events,
    ...people,
    kind: "join",
    join_selectors: toEntries(options.selectors, "selectors", "join"),
    lone_events: type === "full" || type === (eventsFirst ? "left" : "right"),
    lone_profiles: type === "full" || type === (eventsFirst ? "right" : "left"),
  };
}
