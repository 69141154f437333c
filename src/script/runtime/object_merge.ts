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
  clashes: Clashes | undefined;
}

/** Returns `own`, the clashes of `target` so far, with those of this merge added. */
function mergeInto(
  target: Tree,
  source: Tree,
  own: Clashes | undefined,
  theirs: Clashes | undefined,
): Clashes | undefined {
  for (const name in source) {
    if (!Object.prototype.hasOwnProperty.call(source, name)) continue;
    const value = source[name];
    const before = target[name];
    const their = theirs?.get(name);
    if (typeof value === "number" && typeof before === "number" && their !== true) {
      target[name] = before + value;
      continue;
    }
    const present = Object.hasOwn(target, name);
    const joins = present && their !== true && isTree(value) && isTree(before);
    if (their === true || (present && !joins)) (own ??= new Map<string, Clashes | true>()).set(name, true);
    let merged = value;
    if (isTree(value)) {
      merged = joins ? before : {};
      const known = own?.get(name);
      const below = mergeInto(merged as Tree, value, branch(known), branch(their));
      if (below && !known) (own ??= new Map<string, Clashes | true>()).set(name, below);
    }
    if (name === "__proto__") define(target, name, merged);
    else if (!joins) target[name] = merged;
  }
  return own;
}

function branch(entry: Clashes | true | undefined): Clashes | undefined {
  return entry === true ? undefined : entry;
}

export function objectMerge(partials: PartialMerge[], items: unknown[]): PartialMerge {
  const value: Tree = {};
  let clashes: Clashes | undefined;
  for (const partial of partials) {
    clashes = mergeInto(value, partial.value, clashes, partial.clashes);
  }
  for (const item of items) {
    if (isTree(item)) clashes = mergeInto(value, item, clashes, undefined);
  }
  return { value, clashes };
}
