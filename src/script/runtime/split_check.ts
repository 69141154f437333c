// --check: reruns a reducer on a sample of each group, split in other ways.

import { quietly } from "./console";
import type { Observer } from "./envelopes";
import { equivalent } from "./equivalence";
import { describe } from "./inspect";
import { loopSupport } from "./loop_support";
import { type Callback, native } from "./native";
import { inHalves, oneByOne, thin, type Way, WAYS } from "./ways";

const SAMPLE_ITEMS = 256;
const GROUPS_PER_TASK = 2000;
const SHOWN_ITEMS = 12;

/** How a kind of reducer is called: on all the items, and in other ways that must agree. */
export interface Scheme {
  whole: Way;
  ways: Way[];
  /** Its items are names, and it gives the text of the call. */
  spell: Callback;
}

const list = (names: unknown): string =>
  Array.isArray(names) ? `[${names.join(", ")}]` : String(names);
const spell: Callback = (previous, items) => `f(${list(previous)}, ${list(items)})`;

export const MERGING: Scheme = { whole: (reduce, items) => reduce([], items), ways: WAYS, spell };

/** The reducer of one user gets its own last result, and the next events. */
export const BY_USER: Scheme = {
  whole: (reduce, items) => reduce(undefined, items),
  ways: [
    (reduce, items) => {
      const half = Math.ceil(items.length / 2);
      const state = reduce(undefined, items.slice(0, half));
      return half < items.length ? reduce(state, items.slice(half)) : state;
    },
    (reduce, items) => items.reduce((state, item) => reduce(state, [item]), undefined),
  ],
  spell,
};

/** A call with items stands for mapReduce's combine, and one with results for its reduce. */
export const COMBINING: Scheme = {
  whole: (call, items) => call([call([], items)], []),
  ways: [inHalves, oneByOne],
  spell: (results, items) =>
    (items as unknown[]).length > 0 ? `combine(key, ${list(items)})` : `reduce(key, ${list(results)})`,
};

export class SplitCheck implements Observer<unknown[]> {
  private checked = 0;

  constructor(
    private readonly reduce: Callback,
    private readonly scheme: Scheme,
    private readonly slot: () => number,
  ) {}

  startTask(): void {
    this.checked = 0;
  }

  before(earlier: unknown[][], items: unknown[]): unknown[] {
    try {
      return thin([...earlier.flat(), ...native.clone(thin(items, SAMPLE_ITEMS))], SAMPLE_ITEMS);
    } catch {
      return []; // They hold functions, and cannot be copied for each trial.
    }
  }

  finish(sample: unknown[], key: unknown): void {
    if (sample.length === 0 || this.checked++ >= GROUPS_PER_TASK) return;
    const problem = quietly(() => {
      const failing = (items: unknown[]): Way | undefined =>
        this.scheme.ways.find((each) => this.fails(each, items));
      const way = failing(sample);
      if (!way) return undefined;
      // A plainer split may fail too, once the items are few.
      const items = this.shrink(way, sample);
      return this.explain(failing(items) ?? way, items, key);
    });
    if (problem === undefined) return;
    Object.assign(loopSupport.current, { slot: this.slot(), input: problem.record });
    throw new Error(problem.text);
  }

  private outcome(way: Way, items: unknown[]): { value?: unknown; error?: unknown } {
    try {
      return { value: way(this.reduce, native.clone(items)) };
    } catch (error) {
      return { error: String(error) };
    }
  }

  /** A reducer that fails on the sample, or disagrees with itself, shows nothing about splits. */
  private fails(way: Way, items: unknown[]): boolean {
    const expected = this.outcome(this.scheme.whole, items);
    return (
      "value" in expected &&
      !equivalent(expected, this.outcome(way, items)) &&
      equivalent(expected, this.outcome(this.scheme.whole, items))
    );
  }

  private shrink(way: Way, sample: unknown[]): unknown[] {
    let items = sample;
    for (let size = items.length >> 1; size > 0; size >>= 1) {
      for (let at = 0; at < items.length; ) {
        const fewer = items.toSpliced(at, size);
        if (fewer.length > 0 && this.fails(way, fewer)) items = fewer;
        else at += size;
      }
    }
    return items;
  }

  private explain(way: Way, items: unknown[], key: unknown): { text: string; record: unknown } {
    const names = items.map((_, i) => `x${String(i + 1)}`);
    const lines = [this.scheme.whole, way].map((each) => {
      const { value, error } = this.outcome(each, items);
      const call = String(each(this.scheme.spell, names));
      const shown = call.length > 400 ? `${call.slice(0, 400)}…` : call;
      return `  ${shown} ${error ? `throws ${String(error)}` : `gives ${describe(value, 300)}`}`;
    });
    const given = items.slice(0, SHOWN_ITEMS).map((item, i) => `  ${names[i]} = ${describe(item, 300)}`);
    if (items.length > SHOWN_ITEMS) given.push(`  and ${String(items.length - SHOWN_ITEMS)} more`);
    const heading = "the reducer's result depends on how its items are split:";
    return { text: [heading, ...lines, "where", ...given].join("\n"), record: key === undefined ? items : { key } };
  }
}
