// Hands the results of an accessor to native code, as the codes of base/vector.h.

import { describe } from "./inspect";
import { isArray, isObject } from "./native";

const UNDEFINED = 0;
const NULL = 1;
const FALSE = 2;
const NUMBER = 4;
const DATE = 5;
const FIRST_ENTRY = 6;

/** Finds an array of primitives by its items. */
interface TrieNode {
  code: number;
  next: Map<unknown, TrieNode> | null;
}

export class Encoder {
  private fresh: unknown[] = [];
  private count = FIRST_ENTRY;
  private unique = false;
  private strings = new Map<string, number>();
  private arrays: TrieNode = { code: 0, next: null };

  constructor(
    private readonly numbers: Float64Array,
    private readonly isKey: boolean,
  ) {}

  /** Generated loops deal with numbers themselves. */
  encode(value: unknown, row: number): number {
    if (typeof value !== "string") return this.encodeOther(value, row);
    if (this.unique) return this.add(value);
    return this.strings.get(value) ?? this.addString(value);
  }

  /** The values that got a code since the last call, in order. */
  take(): unknown[] {
    return this.fresh.splice(0);
  }

  /** With `unique`, each string from now on gets a new code. */
  reset(unique: boolean): void {
    this.unique = unique;
    this.fresh = [];
    this.count = FIRST_ENTRY;
    this.strings.clear();
    this.arrays.next = null;
    this.arrays.code = 0;
  }

  private add(value: unknown): number {
    this.fresh.push(value);
    return this.count++;
  }

  private addString(text: string): number {
    this.strings.set(text, this.count);
    return this.add(text);
  }

  private encodeOther(value: unknown, row: number): number {
    if (value === undefined) return UNDEFINED;
    if (value === null) return NULL;
    if (typeof value === "boolean") return value ? FALSE + 1 : FALSE;
    if (isArray(value)) return this.encodeArray(value);
    if (value instanceof Date || typeof value === "bigint") {
      this.numbers[row] = Number(value);
      return typeof value === "bigint" ? NUMBER : DATE;
    }
    const copy = this.copy(value, 0);
    return copy === undefined ? UNDEFINED : this.add(copy);
  }

  private encodeArray(items: unknown[]): number {
    let node = this.arrays;
    for (const item of items) {
      if (isObject(item) || typeof item === "function" || typeof item === "symbol") {
        return this.add(this.copy(items, 0));
      }
      node.next ??= new Map();
      let child = node.next.get(item);
      if (!child) node.next.set(item, (child = { code: 0, next: null }));
      node = child;
    }
    return (node.code ||= this.add(items.slice()));
  }

  /** The script may change a value before native code reads it. */
  private copy(value: unknown, depth: number): unknown {
    if (value instanceof Date) return new Date(value.getTime());
    if (isArray(value) && depth < 100) return value.map((item) => this.copy(item, depth + 1));
    const opaque = isObject(value) || typeof value === "function" || typeof value === "symbol";
    if (!opaque) return value;
    if (!this.isKey) return isObject(value) ? JSON.parse(JSON.stringify(value)) : undefined;
    throw new TypeError(
      `a group key cannot hold the object ${describe(value)}; group by its fields`,
    );
  }
}
