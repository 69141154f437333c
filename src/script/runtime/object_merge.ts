// mixpanel.reducer.object_merge, as a merging reducer.

import { define, isArray, isObject } from "./native";

type Tree = Record<string, unknown>;

function isTree(value: unknown): value is Tree {
  return isObject(value) && !isArray(value) && !(value instanceof Date);
}

/**
 * The later side of a clash replaces everything before it, also what an earlier task saw. So a
 * partial result lists the branches in which that happened, in a tree that mirrors its own.
 */
type Clashes = Map<string, Clashes | true>;

/** The engine takes `value` as the reducer's result. */
interface PartialMerge {
  value: Tree;
  clashes: Clashes | null;
}

function mergeInto(target: Tree, source: Tree, own: Clashes, theirs?: Clashes | null): void {
  for (const name in source) {
    if (!Object.prototype.hasOwnProperty.call(source, name)) continue;
    const value = source[name];
    const sum = target[name];
    if (typeof value === "number" && typeof sum === "number" && !theirs) {
      target[name] = sum + value;
      continue;
    }
    const present = Object.hasOwn(target, name);
    const inherited = theirs?.get(name);
    let before = present && inherited !== true ? target[name] : undefined;
    const adds = typeof value === "number" && typeof before === "number";
    if (inherited === true || (present && !adds && !(isTree(value) && isTree(before)))) {
      own.set(name, true);
      before = undefined;
    }
    let merged = adds ? value + (before as number) : value;
    if (isTree(value)) {
      merged = before ?? {};
      const known = own.get(name);
      const below: Clashes = known instanceof Map ? known : new Map<string, true>();
      mergeInto(merged as Tree, value, below, inherited === true ? null : inherited);
      if (known === undefined && below.size > 0) own.set(name, below);
    }
    if (name === "__proto__") define(target, name, merged);
    else target[name] = merged;
  }
}

export function objectMerge(partials: PartialMerge[], items: unknown[]): PartialMerge {
  const value: Tree = {};
  const clashes: Clashes = new Map();
  for (const partial of partials) mergeInto(value, partial.value, clashes, partial.clashes);
  for (const item of items) {
    if (isTree(item)) mergeInto(value, item, clashes);
  }
  return { value, clashes: clashes.size > 0 ? clashes : null };
}
