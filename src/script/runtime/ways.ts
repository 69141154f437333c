// The ways in which the probe and --check divide a group's items among a reducer's calls.

export type Reducer = (previous: unknown, items: unknown[]) => unknown;
export type Way = (reduce: Reducer, items: unknown[]) => unknown;

function chunks(reduce: Reducer, items: unknown[], ...cuts: number[]): unknown[] {
  const edges = [0, ...new Set(cuts.map((cut) => Math.ceil(items.length * cut))), items.length];
  const parts = edges.slice(1).map((end, i) => items.slice(edges[i], end));
  return parts.filter((part) => part.length > 0).map((part) => reduce([], part));
}

export const inHalves: Way = (reduce, items) => reduce(chunks(reduce, items, 0.5), []);

/** Mixpanel makes such calls, and Quern does not. */
export const mixed: Way = (reduce, items) => reduce([reduce([], items.slice(0, 1))], items.slice(1));

export const oneByOne: Way = (reduce, items) =>
  reduce(
    items.map((item) => reduce([], [item])),
    [],
  );

const unevenly: Way = (reduce, items) => {
  const [first, ...rest] = chunks(reduce, items, 0.1, 0.3, 0.7);
  return reduce(rest.length > 0 ? [first, reduce(rest, [])] : [first], []);
};

export const WAYS = [inHalves, mixed, oneByOne, unevenly];

/** At most `most` of the items, evenly spaced. */
export function thin(items: unknown[], most: number): unknown[] {
  const count = Math.min(items.length, most);
  return Array.from({ length: count }, (_, i) => items[Math.floor((i * items.length) / count)]);
}
