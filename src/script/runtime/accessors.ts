// Functions, paths and built-in mappers, as the plan's data.

import { describe } from "./inspect";
import { type Callback, isArray, isObject, native } from "./native";

export type Accessor =
  | { kind: "path"; path: string[] }
  | { kind: "callback"; callback: Callback }
  | { kind: MapperKind; inputs: Accessor[]; numbers: number[] };

type MapperKind =
  | "boundary_bucket"
  | "size_bucket"
  | "to_number"
  | "to_string"
  | "to_boolean"
  | "slice"
  | "multiple_keys";

/** A mapper is a function that the engine recognises, and so does not have to call. */
const mappers = new WeakMap<object, Accessor[]>();
const readings = new WeakMap<Accessor, string[][]>();

export function toAccessor(value: unknown, owner: string): Accessor {
  if (value === undefined || value === null) return { kind: "path", path: [] };
  if (typeof value === "string") return { kind: "path", path: value ? value.split(".") : [] };
  if (typeof value !== "function") {
    throw new TypeError(`${owner} takes a function or a path, not ${describe(value)}`);
  }
  const known = mappers.get(value) ?? [{ kind: "callback", callback: value as Callback }];
  if (known.length !== 1) throw new TypeError(`${owner} cannot take a list of multiple_keys`);
  return known[0];
}

/** The accessor of a filter or a map, in which a mapper is an ordinary function. */
export function toStepAccessor(value: unknown, owner: string): Accessor {
  if (typeof value === "function") return { kind: "callback", callback: value as Callback };
  if (typeof value === "string") return toAccessor(value, owner);
  throw new TypeError(`${owner} takes a function, not ${describe(value)}`);
}

export function toKeys(keys: unknown, owner: string): Accessor[] {
  return (isArray(keys) ? keys : [keys]).flatMap(
    (key) => (typeof key === "function" ? mappers.get(key) : null) ?? [toAccessor(key, owner)],
  );
}

function follow(element: unknown, path: readonly string[]): unknown {
  let value = element;
  for (const name of path) {
    const readable = isObject(value) || (typeof value === "string" && name === "length");
    value = readable ? (value as Record<string, unknown>)[name] : undefined;
  }
  return typeof value === "function" ? undefined : value;
}

function evaluate(accessor: Accessor, element: unknown): unknown {
  if (accessor.kind === "callback") return (0, accessor.callback)(element);
  if (accessor.kind === "path") {
    let paths = readings.get(accessor);
    if (!paths) readings.set(accessor, (paths = native.pathReadings(accessor.path)));
    for (const path of paths) {
      const value = follow(element, path);
      if (value !== undefined) return value;
    }
    return undefined;
  }
  const value = evaluate(accessor.inputs[0], element);
  if (accessor.kind === "multiple_keys") return value;
  if (accessor.kind !== "slice") return native.applyMapper(accessor.kind, accessor.numbers, value);
  // The items may be objects that have to keep their identity.
  return isArray(value) ? value.slice(accessor.numbers[0], accessor.numbers[1]) : undefined;
}

function mapper(kind: MapperKind, input: unknown, numbers: number[] = []): Callback {
  const name = kind.endsWith("_bucket") ? "numeric_bucket" : kind;
  const accessor = { kind, inputs: [toAccessor(input, `mixpanel.${name}`)], numbers };
  const call = (element: unknown): unknown => evaluate(accessor, element);
  mappers.set(call, [accessor]);
  return call;
}

export function isFiniteNumber(value: unknown): value is number {
  return Number.isFinite(value);
}

function numericBucket(input: unknown, buckets: unknown): Callback {
  if (isArray(buckets) && buckets.every((edge) => typeof edge === "number" && !isNaN(edge))) {
    return mapper("boundary_bucket", input, (buckets as number[]).toSorted((a, b) => a - b));
  }
  const { bucket_size: size, offset } = isObject(buckets) ? buckets : ({} as Record<string, never>);
  if (!isFiniteNumber(size) || size <= 0 || !isFiniteNumber(offset ?? 0)) {
    throw new TypeError(
      "mixpanel.numeric_bucket takes a list of numbers or {bucket_size, offset} with a size " +
        `above 0, not ${describe(buckets)}`,
    );
  }
  return mapper("size_bucket", input, [size, Number(offset ?? 0)]);
}

function slice(input: unknown, start: unknown, limit: unknown): Callback {
  const range = [Number(start ?? 0), Number(limit ?? Infinity)].map(Math.trunc);
  if (range.some(isNaN)) throw new TypeError("mixpanel.slice takes numbers for its start and limit");
  return mapper("slice", input, range);
}

function multipleKeys(inputs: unknown): Callback {
  if (!isArray(inputs)) return mapper("multiple_keys", inputs);
  const parts = toKeys(inputs, "mixpanel.multiple_keys").map(
    (input): Accessor => ({ kind: "multiple_keys", inputs: [input], numbers: [] }),
  );
  const call = (element: unknown): unknown => parts.map((part) => evaluate(part, element));
  mappers.set(call, parts);
  return call;
}

export const mapperFunctions = {
  numeric_bucket: numericBucket,
  to_number: (input: unknown): Callback => mapper("to_number", input),
  to_string: (input: unknown): Callback => mapper("to_string", input),
  to_boolean: (input: unknown): Callback => mapper("to_boolean", input),
  slice,
  multiple_keys: multipleKeys,
};
