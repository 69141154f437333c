// The keys of mapReduce, and numbers for those that are arrays.

import { describe } from "./inspect";
import { isArray, isObject } from "./native";
import { ShortKeys } from "./short_keys";

const MAX_KEY_DEPTH = 32;
const INNER = 1;
const LAST = 2;

/** A key is what JSON makes of it. */
export function toKey(value: unknown, depth = 0): unknown {
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number") return Number.isFinite(value) ? value + 0 : null;
  if (value === undefined || value === null) return null;
  if (value instanceof Date) return value.toJSON();
  if (isArray(value) && depth < MAX_KEY_DEPTH) {
    return Array.from(value, (item) => toKey(item, depth + 1));
  }
  throw new TypeError(
    `a key is a string, a number, a boolean, null or an array of those, not ${describe(value)}`,
  );
}

/** A trie of numbered parts, so that finding a key allocates nothing. */
export class ArrayKeys {
  private readonly scalars = new Map<unknown, number>();
  /** Parts that are themselves arrays, by their JSON. */
  private readonly nested = new Map<unknown, number>();
  /** From a node and a part to the next node, or for the last part to the key's number. */
  private readonly links = new ShortKeys();
  /** Parts and nodes are both numbered by this, from 1. */
  private count = 0;

  /** `add` gives the number of a key that is new. */
  find(key: unknown[], add: (key: unknown[]) => number): number {
    const { links } = this;
    let node = 0;
    for (let i = 0; i < key.length - 1; i++) {
      const part = this.numberOf(key[i]);
      const next = links.get(node, part, INNER);
      node = next >= 0 ? next : links.add(node, part, INNER, ++this.count);
    }
    const last = key.length > 0 ? this.numberOf(key[key.length - 1]) : 0;
    const id = links.get(node, last, LAST);
    return id >= 0 ? id : links.add(node, last, LAST, add(key));
  }

  private numberOf(given: unknown): number {
    const known = isObject(given) ? undefined : this.scalars.get(given);
    if (known !== undefined) return known;
    const part = toKey(given, 1);
    const table = isArray(part) ? this.nested : this.scalars;
    const name = isArray(part) ? JSON.stringify(part) : part;
    let number = table.get(name);
    if (number === undefined) table.set(name, (number = ++this.count));
    return number;
  }
}
