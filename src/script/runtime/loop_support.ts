// What generated loops call, and what C++ calls on their arrays. In an array of values that a
// Vector indexes, item 0 is undefined.

import { Encoder } from "./encoder";
import { describe } from "./inspect";
import { type Callback, define, isArray, native } from "./native";
import { dateFields, withDatesAsText } from "./printed_dates";

const MAX_RECORD_LENGTH = 2000;
const UNREAD = Symbol();

/** Unoptimised loops note here what they are working on, for an error to show. */
const current = {
  slot: -1,
  input: undefined as unknown,
  /** Set while a reducer runs: calls it again on other items. */
  retry: null as ((items: unknown[]) => unknown) | null,
};

/** Runs a failed reducer again, to see which item it read last. */
function culprit(items: unknown[], retry: (items: unknown[]) => unknown): unknown {
  let last: unknown = UNREAD;
  const watchedItems = new Proxy(items, {
    get(target, key) {
      const item: unknown = Reflect.get(target, key);
      if (typeof key === "string" && /^\d+$/.test(key) && item !== undefined) last = item;
      return item;
    },
  });
  try {
    retry(watchedItems);
  } catch {
    return last;
  }
  return items;
}

/** The slot of the callback that was running, and its input as text. */
function takeCurrent(): [number, string] | undefined {
  const { slot, input, retry } = current;
  if (slot === -1) return undefined;
  Object.assign(current, { slot: -1, input: undefined, retry: null });
  const record = retry ? culprit(input as unknown[], retry) : input;
  if (record !== UNREAD) return [slot, describe(record, MAX_RECORD_LENGTH)];
  const count = String((input as unknown[]).length);
  return [slot, `an array of ${count}, since a reducer is given many elements in one call`];
}

/** The prototype of `properties` objects that lack the stored properties `names`. */
function guard(names: string[]): object {
  const prototype = {};
  for (const name of names) {
    Object.defineProperty(prototype, name, {
      get() {
        native.missed(name);
      },
      set(this: object, value: unknown) {
        define(this, name, value);
      },
    });
  }
  return prototype;
}

function pick(values: unknown[], indexes: Int32Array, into: unknown[]): unknown[] {
  for (let row = 0; row < indexes.length; row++) into.push(values[indexes[row]]);
  return into;
}

function slice(values: unknown[], first: number, end: number): unknown[] {
  return values.slice(first, end);
}

function flatten(values: unknown[]): unknown[] {
  const items: unknown[] = [undefined];
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (!isArray(value)) items.push(value);
    else for (let item = 0; item < value.length; item++) items.push(value[item]);
  }
  return items;
}

function jsonLines(values: unknown[]): string {
  let text = "";
  current.retry = null;
  const dated = dateFields(values[0]);
  for (const value of values) {
    current.slot = -2;
    current.input = value;
    text += (JSON.stringify(dated.length > 0 ? withDatesAsText(value, dated) : value) as string | undefined) ?? "null";
    text += "\n";
  }
  current.slot = -1;
  return text;
}

/** Makes a twin see one object for a row, however often it reads it. */
function remember(read: (row: number) => unknown, cache: unknown[]): (row: number) => unknown {
  return (row) => cache[row] ?? (cache[row] = read(row));
}

export const loopSupport = {
  current,
  takeCurrent,
  guard,
  define,
  pick,
  slice,
  flatten,
  jsonLines,
  remember,
  parse: JSON.parse as Callback,
  Date,
  Array,
  plain: Object.prototype,
  splice: (...parts: unknown[]): unknown[] => parts.flat(),
  newEncoder: (numbers: Float64Array, isKey: boolean): Encoder => new Encoder(numbers, isKey),
  /** Cuts `table` to `length`, and appends `items`. */
  extend(table: unknown[], length: number, items: unknown[]): void {
    table.length = length;
    for (const item of items) table.push(item);
  },
};
