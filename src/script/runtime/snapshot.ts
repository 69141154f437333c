// A mapper may fill one object, array or date again for each value that it emits.

import { isArray, isObject } from "./native";

type Holder = Record<string, unknown>;

function copyOf(value: Holder, copies: Map<unknown, unknown> | undefined): unknown {
  if (value instanceof Date) return new Date(value.getTime());
  const array = isArray(value);
  if (!array && Object.getPrototypeOf(value) !== Object.prototype) return value;
  const copy = (array ? value.slice() : { ...value }) as Holder;
  copies?.set(value, copy);
  const descend = (name: string | number): void => {
    const part = copy[name];
    if (!isObject(part)) return;
    // Most values are flat, and need no record of what has been copied.
    copies ??= new Map([[value, copy]]);
    copy[name] = copies.get(part) ?? copyOf(part, copies);
  };
  if (array) for (let i = 0; i < value.length; i++) descend(i);
  else for (const name in copy) descend(name);
  return copy;
}

/** A copy of the arrays, plain objects and dates in `value`, with its cycles. */
export function snapshot(value: unknown): unknown {
  return isObject(value) ? copyOf(value, undefined) : value;
}
