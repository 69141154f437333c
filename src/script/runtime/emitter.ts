// The map side of mapReduce: it numbers the keys, and runs a combiner that is a function.

import { ArrayKeys, toKey } from "./array_keys";
import { splitter } from "./key_splitter";
import { loopSupport } from "./loop_support";
import { type Callback, isArray } from "./native";
import { Operator, type Work } from "./operator";
import { ShortKeys } from "./short_keys";
import { snapshot } from "./snapshot";

const { current } = loopSupport;

const VALUES_PER_COMBINE = 1024;
const COPIES_PER_COMBINE = 8192;
// Estimates, in bytes, of what holding each costs here and in native code.
const KEY_BYTES = 320;
const PART_BYTES = 96;
const VALUE_BYTES = 16;
const OBJECT_BYTES = 256;

function sizeOf(key: unknown): number {
  if (isArray(key)) return key.reduce<number>((sum, part) => sum + PART_BYTES + sizeOf(part), 0);
  return typeof key === "string" ? 4 * key.length : 0;
}

function doubled(numbers: Int32Array): Int32Array<ArrayBuffer> {
  const longer = new Int32Array(2 * numbers.length);
  longer.set(numbers);
  return longer;
}

export class Emitter extends Operator {
  /** For --check: is shown what the combiner is about to get. */
  watch: ((key: unknown, values: unknown[]) => void) | undefined;
  private room = 0;
  private used = 0;
  private short = new ShortKeys();
  private scalars = new Map<unknown, number>();
  private arrays = new ArrayKeys();
  private keys: unknown[] = [];
  /** How many of `keys` native code has. */
  private known = 0;
  /** By key: the values that wait for the combiner. */
  private waiting: (unknown[] | undefined)[] = [];
  /**
   * Many mappers emit one value throughout, such as 1. While a key has only copies of the first
   * value, they are just counted. A key whose values are in `waiting` has -1. With no combiner,
   * these count the ones that `tally` has seen.
   */
  private copies = new Int32Array(1024);
  private common: unknown;
  /** Copies of `common`, to slice. */
  private run: unknown[] = [];
  /** The key of each value in the output. */
  private ids = new Int32Array(1024);
  private readonly emit: (key: unknown, value: unknown) => void;

  /** `summed` says that the values will only be added up, so that ones can go as their total. */
  constructor(
    map: Callback,
    private readonly combine: Callback | undefined,
    summed: boolean,
  ) {
    super(map);
    if (combine) {
      this.emit = (key, value) => {
        this.hold(this.idOf(key), snapshot(value));
      };
    } else if (summed) {
      this.emit = (key, value) => {
        this.tally(this.idOf(key), snapshot(value));
      };
    } else {
      this.emit = (key, value) => {
        this.put(this.idOf(key), snapshot(value));
      };
    }
  }

  override takeKeys(): unknown {
    const added = this.keys.slice(this.known);
    const restarted = this.known === 0;
    this.known = this.keys.length;
    return { ids: this.ids, added, restarted };
  }

  protected begin(_task: number, room: number): undefined {
    this.room = room;
    this.forget();
  }

  protected override *add(elements: unknown[]): Work {
    for (let next = 0; next < elements.length; ) {
      next = this.mapFrom(elements, next);
      if (this.used > this.room) yield* this.flush();
      else if (this.out.length > this.rows) yield;
    }
  }

  protected override *end(): Work {
    yield* this.flush();
    splitter.use();
  }

  private *flush(): Work {
    for (let id = 0; id < this.waiting.length; id++) {
      if (this.copies[id] !== 0) this.release(id);
      if (this.out.length > this.rows) yield;
    }
    // Native code must have the last keys before their numbers are given to others.
    if (this.out.length > 1) yield;
    this.forget();
  }

  /** Returns where it stopped, once the output or the table is full. */
  private mapFrom(elements: unknown[], first: number): number {
    const { callback: map, emit } = this;
    let next = first;
    do {
      map((current.input = elements[next++]), emit);
    } while (next < elements.length && this.out.length <= this.rows && this.used <= this.room);
    return next;
  }

  private forget(): void {
    this.short = new ShortKeys();
    this.scalars = new Map();
    this.arrays = new ArrayKeys();
    this.keys = [];
    this.waiting = [];
    this.known = this.used = 0;
    splitter.use(this.short, this.keys);
  }

  private idOf(key: unknown): number {
    let id = splitter.guess(key, this.keys);
    if (id < 0 && typeof key === "string") id = this.short.find(key, this.addKey);
    if (id >= 0) return id;
    return isArray(key) ? this.arrays.find(key, this.addArray) : (this.scalars.get(key) ?? this.find(key));
  }

  private find(given: unknown): number {
    const key = toKey(given);
    if (!Object.is(key, given)) return this.idOf(key);
    this.used += sizeOf(key);
    this.scalars.set(key, this.keys.length);
    return this.addKey(key);
  }

  private readonly addArray = (given: unknown[]): number => {
    const key = toKey(given);
    this.used += sizeOf(key);
    return this.addKey(key);
  };

  private readonly addKey = (key: unknown): number => {
    const id = this.keys.push(key) - 1;
    this.used += KEY_BYTES;
    if (id === this.copies.length) this.copies = doubled(this.copies);
    this.copies[id] = 0;
    this.waiting.push(undefined);
    return id;
  };

  private put(id: number, value: unknown): void {
    const row = this.out.push(value) - 2;
    if (row === this.ids.length) this.ids = doubled(this.ids);
    this.ids[row] = id;
  }

  private tally(id: number, value: unknown): void {
    if (value !== 1) this.put(id, value);
    else if (++this.copies[id] === 1 << 30) this.release(id);
  }

  private hold(id: number, value: unknown): void {
    const copies = this.copies[id];
    if (copies < 0 || !Object.is(value, this.common)) this.holdOther(id, value);
    else if ((this.copies[id] = copies + 1) === COPIES_PER_COMBINE) this.release(id);
  }

  private holdOther(id: number, value: unknown): void {
    let values = this.waiting[id];
    if (values === undefined) {
      if (this.keys.length === 1 && this.copies[id] === 0 && !Object.is(value, this.common)) {
        this.common = value;
        this.run = [];
        this.copies[id] = 1;
        return;
      }
      this.used += this.copies[id] * VALUE_BYTES;
      values = this.waiting[id] = this.copiesOf(id);
      this.copies[id] = -1;
    }
    if (typeof value === "number") this.used += VALUE_BYTES;
    else this.used += typeof value === "string" ? 2 * (VALUE_BYTES + value.length) : OBJECT_BYTES;
    if (values.push(value) >= VALUES_PER_COMBINE) {
      this.used -= values.length * VALUE_BYTES;
      this.release(id);
    }
  }

  private copiesOf(id: number): unknown[] {
    while (this.run.length < this.copies[id]) this.run.push(this.common);
    return this.run.slice(0, this.copies[id]);
  }

  private release(id: number): void {
    const { combine } = this;
    if (!combine) {
      this.put(id, this.copies[id]);
      this.copies[id] = 0;
      return;
    }
    const record = current.input;
    const key = toKey(this.keys[id]);
    const values = this.waiting[id] ?? this.copiesOf(id);
    this.waiting[id] = undefined;
    this.copies[id] = 0;
    this.watch?.(key, values);
    current.input = { key, values };
    this.put(id, combine(key, values));
    current.input = record;
  }
}
