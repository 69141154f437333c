// Steps and sources that yield any number of elements for their input. script_operator.cc drives
// them.

import { describe } from "./inspect";
import { loopSupport } from "./loop_support";
import { type Callback, callbacks, isArray, isObject } from "./native";

const { current } = loopSupport;

/** The plan's operators, by number. */
export const operators: Operator[] = [];

/** Adds to the operator's output, and pauses whenever that is full. */
export type Work = Generator<undefined, void>;

export abstract class Operator {
  /** Item 0 is undefined, as in every array that a Vector indexes. */
  protected out: unknown[] = [undefined];
  /** The output is full once it is longer than this. */
  protected rows = 0;
  private work: Work | undefined;
  private slot = -1;
  private paused: unknown;

  /** Errors point to `callback`, and to the input that it was last given. */
  constructor(protected readonly callback: Callback) {}

  start(task: number, room: number, more: () => unknown): void {
    this.out = [undefined];
    this.slot = callbacks.includes(this.callback) ? callbacks.indexOf(this.callback) : -2;
    this.work = this.begin(task, room, more);
  }

  push(elements: unknown[] | undefined): void {
    this.work = elements ? this.add?.(elements) : this.end?.();
  }

  pull(rows: number): unknown[] | undefined {
    this.rows = rows;
    Object.assign(current, { slot: this.slot, input: this.paused, retry: null });
    if (this.work?.next().done) this.work = undefined;
    this.paused = current.input;
    current.slot = -1;
    if (this.out.length === 1) return undefined;
    const full = this.out;
    this.out = [undefined];
    return full;
  }

  /** The keys of the elements that were last pulled, if it emits pairs. */
  takeKeys(): unknown {
    return undefined;
  }

  /** Forgets any earlier task. */
  protected abstract begin(task: number, room: number, more: () => unknown): Work | undefined;
  protected add?(elements: unknown[]): Work;
  protected end?(): Work;

  /** Calls the callback on each input, and outputs the items of what it returns. */
  protected *spread(inputs: unknown[], owner: string): Work {
    const { callback } = this;
    for (const input of inputs) {
      current.input = input;
      const result = callback(input);
      if (isArray(result) && result.length <= this.rows) {
        const { out } = this;
        for (const item of result) out.push(item);
        if (out.length > this.rows) yield;
      } else if (isObject(result) && Symbol.iterator in result) {
        for (const item of result as Iterable<unknown>) {
          if (this.out.push(item) > this.rows) yield;
        }
      } else if (result !== undefined && result !== null) {
        throw new TypeError(`${owner} must return an array or a generator, not ${describe(result)}`);
      }
    }
  }
}

export function toFunction(value: unknown, owner: string): Callback {
  if (typeof value === "function") return value as Callback;
  throw new TypeError(`${owner} takes a function, not ${describe(value)}`);
}
