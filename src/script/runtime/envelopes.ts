// Lets --trace and --check see each group's whole tree of reducer calls, across tasks and workers.
// The reducer's results travel in envelopes with their history, which are opened after the step.

import type { Step } from "./extension";
import { type Callback, isObject } from "./native";

/** What is kept of the calls behind one result. */
export interface Observer<Note> {
  /** Runs before the reducer, which may change its arguments. */
  before(earlier: Note[], items: unknown[]): Note;
  after?(note: Note, result: unknown): void;
  finish(note: Note, key: unknown): void;
}

export interface Envelope {
  value: unknown;
  notes: unknown[];
}

export type Observe = (reduce: Callback, byUser: boolean) => Observer<unknown>[];

function enclose(reduce: Callback, byUser: boolean, observers: Observer<unknown>[]): Callback {
  return (previous, items): Envelope => {
    const earlier = (byUser ? (previous ? [previous] : []) : previous) as Envelope[];
    const notes = observers.map((observer, i) =>
      observer.before(
        earlier.map((envelope) => envelope.notes[i]),
        items as unknown[],
      ),
    );
    const values = earlier.map((envelope) => envelope.value);
    const value = reduce(byUser ? values[0] : values, items);
    observers.forEach((observer, i) => observer.after?.(notes[i], value));
    return { value, notes };
  };
}

/**
 * For a step with custom reducers: what to call in place of each, in their order, and a function
 * that opens the envelopes in one of the step's results.
 */
export function observeStep(
  step: Step,
  observe: Observe,
): { reducers: Callback[]; open: Callback } | undefined {
  if (!["reduce", "groupBy", "groupByUser"].includes(step.kind)) return undefined;
  const byUser = step.kind === "groupByUser";
  const reducers: Callback[] = [];
  const observers = (step.reducers ?? []).map(({ kind, callback }) => {
    if (kind !== "custom" || !callback) return undefined;
    const own = observe(callback, byUser);
    reducers.push(enclose(callback, byUser, own));
    return own;
  });
  if (reducers.length === 0) return undefined;

  const unwrap = (value: unknown, key: unknown): unknown => {
    const values = (step.reducer_list ? (value as unknown[]) : [value]).map((item, position) => {
      const own = observers[position];
      if (!own) return item;
      const envelope = item as Envelope;
      own.forEach((observer, i) => {
        observer.finish(envelope.notes[i], key);
      });
      return envelope.value;
    });
    return step.reducer_list ? values : values[0];
  };
  const open = (row: unknown): unknown =>
    step.kind === "reduce" || !isObject(row)
      ? unwrap(row, undefined)
      : { key: row.key, value: unwrap(row.value, row.key) };
  return { reducers, open };
}
