// quern.reader and quern.from.

import type { Extension } from "./extension";
import { describe } from "./inspect";
import { type Callback, isObject, native } from "./native";
import { Operator, toFunction, type Work } from "./operator";
import { Options } from "./options";
import type { Source } from "./sources";

const MAX_SPLITS = 100_000;
const SPLITS_OF_AN_ARRAY = 32;

class Reader extends Operator {
  constructor(
    read: Callback,
    private readonly splits: string[],
  ) {
    super(read);
  }

  protected begin(task: number): Work {
    const own = this.splits.slice(task, task + 1).map((text): unknown => JSON.parse(text));
    return this.spread(own, "the read of quern.reader");
  }
}

function toList(value: unknown, owner: string): unknown[] {
  if (isObject(value) && Symbol.iterator in value) return [...(value as Iterable<unknown>)];
  throw new TypeError(`${owner} must be an array, not ${describe(value)}`);
}

/** The splits are part of the plan, so workers and checkpoints must agree on them. */
function readerSource(name: string, list: unknown[], read: Callback): Source {
  if (list.length > MAX_SPLITS) {
    throw new RangeError(`a reader can have at most ${String(MAX_SPLITS)} splits`);
  }
  const splits = list.map((split) => (JSON.stringify(split) as string | undefined) ?? "null");
  const operator = new Reader(read, splits);
  const source = { kind: "reader", name, options: splits, splits: splits.length, operator } as const;
  return source;
}

function reader(given: unknown): Source {
  const options = new Options(given, ["splits", "read"], "quern.reader");
  const read = toFunction(options.get("read"), "the read of quern.reader").bind(given);
  const splits = options.get("splits");
  const list: unknown = typeof splits === "function" ? splits.call(given) : splits;
  return readerSource("reader", toList(list, "the splits of quern.reader"), read);
}

/** Each task gets copies, so that one which runs twice sees the same items. */
function from(array: unknown): Source {
  const items = native.clone(toList(array, "the argument of quern.from"));
  const size = Math.ceil(items.length / SPLITS_OF_AN_ARRAY);
  const starts = [];
  for (let start = 0; start < items.length; start += size) starts.push(start);
  return readerSource("from", starts, (start) =>
    native.clone(items.slice(start as number, (start as number) + size)),
  );
}

export const readers: Extension = { sources: { reader, from } };
