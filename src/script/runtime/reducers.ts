// mixpanel.reducer, and custom reducers, as the plan's data.

import { type Accessor, isFiniteNumber, toAccessor } from "./accessors";
import { describe } from "./inspect";
import { type Callback, isArray, isObject } from "./native";
import { objectMerge } from "./object_merge";

export interface ReducerData {
  kind: string;
  input?: Accessor;
  percentiles?: number[];
  parts?: number[];
  total?: number;
  callback?: Callback;
}

class Reducer {
  readonly #data: ReducerData;

  constructor(data: ReducerData) {
    this.#data = data;
  }

  static dataOf(value: unknown): ReducerData | undefined {
    return isObject(value) && #data in value ? value.#data : undefined;
  }
}

function numeric(kind: string): (input: unknown) => Reducer {
  return (input) => new Reducer({ kind, input: toAccessor(input, `mixpanel.reducer.${kind}`) });
}

function count(options: unknown): Reducer {
  return isObject(options) && options.account_for_sampling
    ? new Reducer({ kind: "sampled_count" })
    : new Reducer({ kind: "count" });
}

function percentiles(input: unknown, wanted: unknown): Reducer {
  const list = isArray(wanted) ? wanted : [wanted];
  if (!list.every((p) => isFiniteNumber(p) && p > 0 && p < 100)) {
    throw new RangeError(`a percentile must be above 0 and below 100, not ${describe(wanted)}`);
  }
  return new Reducer({
    kind: isArray(wanted) ? "percentiles" : "percentile",
    input: toAccessor(input, "mixpanel.reducer.numeric_percentiles"),
    percentiles: [...(list as number[])],
  });
}

export function toLimit(value: unknown, owner: string): number {
  const limit = typeof value === "string" && value !== "" ? Number(value) : value;
  if (typeof limit === "number" && limit >= 0) return Math.floor(limit);
  throw new TypeError(`${owner} takes a number of rows, not ${describe(value)}`);
}

export function groupLimits(limits: unknown, total: unknown): ReducerData {
  if (!isArray(limits)) {
    throw new TypeError(`applyGroupLimits takes a list of limits, not ${describe(limits)}`);
  }
  const limit = (value: unknown): number => toLimit(value ?? Infinity, "applyGroupLimits");
  return { kind: "group_limits", parts: Array.from(limits, limit), total: limit(total) };
}

export const reducerFunctions = {
  count,
  sum: numeric("sum"),
  avg: numeric("avg"),
  min: numeric("min"),
  max: numeric("max"),
  min_by: numeric("min_by"),
  max_by: numeric("max_by"),
  numeric_summary: numeric("numeric_summary"),
  numeric_percentiles: percentiles,
  top: (rows: unknown) => new Reducer({ kind: "top", total: toLimit(rows, "top") }),
  object_merge: () => new Reducer({ kind: "object_merge", callback: objectMerge as Callback }),
  any: () => new Reducer({ kind: "any" }),
  null: () => new Reducer({ kind: "null" }),
  noop: () => new Reducer({ kind: "null" }),
  applyGroupLimits: (limits: unknown, total: unknown) => new Reducer(groupLimits(limits, total)),
};

/** Those that only `quern.reducer` has. */
export const valueReducers = {
  unique: (input: unknown) =>
    new Reducer({ kind: "unique", input: toAccessor(input, "quern.reducer.unique") }),
  collect: (input: unknown) =>
    new Reducer({ kind: "collect", input: toAccessor(input, "quern.reducer.collect") }),
};

export function toReducer(value: unknown, owner: string): ReducerData {
  const builtin = Reducer.dataOf(value);
  if (builtin) return builtin;
  if (typeof value !== "function") {
    throw new TypeError(
      `${owner} takes a function or one of mixpanel.reducer as its reducer, not ${describe(value)}`,
    );
  }
  for (const [home, all] of Object.entries({ mixpanel: reducerFunctions, quern: valueReducers })) {
    const uncalled = Object.entries(all).find(([, make]) => make === value);
    if (uncalled) throw new TypeError(`${home}.reducer.${uncalled[0]} must be called: add ()`);
  }
  return { kind: "custom", callback: value as Callback };
}
