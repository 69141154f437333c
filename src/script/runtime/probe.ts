// Finds out whether a function(accumulators, items) can merge its own partial results.

import { isArray, isObject, native } from "./native";

type Reducer = (previous: unknown, items: unknown[]) => unknown;
export type Way = (reduce: Reducer, items: unknown[]) => unknown;

const FEW_ITEMS = 16;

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
function close(a: unknown, b: unknown, depth = 0): boolean {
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

function chunks(reduce: Reducer, items: unknown[], ...cuts: number[]): unknown[] {
  const edges = [0, ...new Set(cuts.map((cut) => Math.ceil(items.length * cut))), items.length];
  const parts = edges.slice(1).map((end, i) => items.slice(edges[i], end));
  return parts.filter((part) => part.length > 0).map((part) => reduce([], part));
}

export const WAYS: Way[] = [
  (reduce, items) => reduce(chunks(reduce, items, 0.5), []),
  (reduce, items) => reduce([reduce([], items.slice(0, 1))], items.slice(1)),
  (reduce, items) =>
    reduce(
      items.map((item) => reduce([], [item])),
      [],
    ),
  (reduce, items) => {
    const [first, ...rest] = chunks(reduce, items, 0.1, 0.3, 0.7);
    return reduce(rest.length > 0 ? [first, reduce(rest, [])] : [first], []);
  },
];

function agrees(reduce: Reducer, fresh: () => unknown[], ways: Way[]): boolean {
  const expected = reduce([], fresh());
  return ways.every((way) => equivalent(expected, way(reduce, fresh())));
}

/** Gives each trial its own items, if copies work as well as the originals. */
function copier(reduce: Reducer, items: unknown[]): () => unknown[] {
  try {
    reduce([], native.clone(items));
    return () => native.clone(items);
  } catch {
    return () => items.slice();
  }
}

export function merges(reduce: Reducer, samples: unknown[][]): boolean {
  try {
    return samples.every((items) => {
      const fresh = copier(reduce, items);
      // Repeats show a reducer that counts distinct values per batch, and give a lone item a pair.
      const twice = (): unknown[] => [...fresh(), ...fresh()];
      const ways = items.length < FEW_ITEMS ? WAYS : WAYS.slice(0, 1);
      return agrees(reduce, fresh, WAYS) && agrees(reduce, twice, ways);
    });
  } catch {
    return false;
  }
}
