// A mapper may fill one object, array or date again for each value that it emits.

import { isArray, isObject } from "./native";

type Holder = Record<string, unknown>;

/** A copy one level deep, or `value` itself if it is of some class. */
function shallowCopy(value: Holder): Holder {
  if (isArray(value)) return value.slice() as unknown as Holder;
  if (Object.getPrototypeOf(value) === Object.prototype) return { ...value };
  return value instanceof Date ? (new Date(value.getTime()) as unknown as Holder) : value;
}

function isFlat(copy: Holder): boolean {
  if (isArray(copy)) return !copy.some(isObject);
  for (const name in copy) if (isObject(copy[name])) return false;
  return true;
}

function deepCopy(value: Holder, copies: Map<Holder, Holder>): Holder {
  const copy = shallowCopy(value);
  if (copy === value) return value;
  copies.set(value, copy);
  if (isFlat(copy)) return copy;
  for (const [name, part] of Object.entries(copy)) {
    if (isObject(part)) copy[name] = copies.get(part) ?? deepCopy(part, copies);
  }
  return copy;
}

/** A copy of the arrays, plain objects and dates in `value`, with its cycles. */
export function snapshot(value: unknown): unknown {
  if (!isObject(value)) return value;
  return isFlat(value) ? shallowCopy(value) : deepCopy(value, new Map());
}
