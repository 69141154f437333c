// Whether two results of a reducer are the same, but for rounding and order.
import { isArray, isObject } from "./native";

/** Text that is equal for values that differ only in order and rounding. */
function canonical(value: unknown, parents: unknown[] = []): string {
  if (typeof value === "number") {
    return Number.isSafeInteger(value) ? String(value) : String(Number(value.toPrecision(11)));
  }
  if (!isObject(value)) return typeof value + String(value);
  if (value instanceof Date) return `date${String(value.getTime())}`;
  if (parents.includes(value)) return "cycle";
  const inner = [...parents, value];
  const parts = partsOf(value).map(([name, item]) => `${name}:${canonical(item, inner)}`);
  return `(${parts.sort().join()})`;
}

function partsOf(value: object): [string, unknown][] {
  if (isArray(value) || value instanceof Set) {
    return Array.from(value as Iterable<unknown>, (item) => ["", item]);
  }
  if (!(value instanceof Map)) return Object.entries(value);
  return Array.from(value as Map<unknown, unknown>, ([key, item]) => [canonical(key), item]);
}

/** The quick test, which allows for rounding but not for order. */
export function close(a: unknown, b: unknown, depth = 0): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a === "number" && typeof b === "number") {
    if (Number.isSafeInteger(a) && Number.isSafeInteger(b)) return a === b;
    return Math.abs(a - b) <= 1e-11 * Math.max(Math.min(Math.abs(a), Math.abs(b)), 1);
  }
  if (!isObject(a) || !isObject(b) || depth > 50) return false;
  if (a instanceof Date || a instanceof Map || a instanceof Set) return false;
  const names = Object.keys(a);
  return (
    names.length === Object.keys(b).length &&
    names.every((name) => Object.hasOwn(b, name) && close(a[name], b[name], depth + 1))
  );
}

export function equivalent(a: unknown, b: unknown): boolean {
  return close(a, b) || canonical(a) === canonical(b);
}
