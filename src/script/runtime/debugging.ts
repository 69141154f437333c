// Adds to a plan what --trace and --check need. Such a plan runs unoptimised.

import type { Accessor } from "./accessors";
import { Emitter } from "./emitter";
import { type Envelope, observeStep } from "./envelopes";
import type { Plan, Step } from "./extension";
import { type Callback, callbacks, native } from "./native";
import { BY_USER, COMBINING, MERGING, SplitCheck } from "./split_check";
import { place, ReducerTrace, StepTrace } from "./trace";

const SOURCES: Record<string, string> = { events: "Events", people: "People", join: "join" };

const steps: StepTrace[] = [];
const reducers: ReducerTrace[] = [];
const checks: SplitCheck[] = [];
/** What tasks call in place of the custom reducers, and their slots, both in the plan's order. */
const wrappers: Callback[] = [];
const slots: number[] = [];
/** By slot. Probes must try the script's own function. */
export const originals: Callback[] = [];

const slotOf = (callback: Callback): number => originals.indexOf(callback);

function lineOf(callback: Callback | undefined): () => number {
  return () => (callback ? (native.call("callbackLine", slotOf(callback)) as number) : 0);
}

function firstCallback({ accessor, reducers = [], keys = [] }: Step): Callback | undefined {
  const all: (Accessor | undefined | { callback?: Callback })[] = [accessor, ...reducers, ...keys];
  return all.map((each) => (each && "callback" in each ? each.callback : undefined)).find(Boolean);
}

/** The name keeps it out of the labels of stages. */
function hidden(kind: string, callback: Callback): Step {
  return { kind, name: "debug", accessor: { kind: "callback", callback } };
}

function checkCombiner({ operator, combiner, reducers = [] }: Step): void {
  const [combine, reduce] = [combiner?.callback, reducers.at(0)?.callback];
  if (!(operator instanceof Emitter) || !combine || !reduce) return;
  let key: unknown;
  const call: Callback = (results, items) =>
    (items as unknown[]).length > 0 ? combine(key, items) : reduce(key, results);
  const checker = new SplitCheck(call, COMBINING, () => slotOf(reduce));
  checks.push(checker);
  operator.watch = (latest, values) => {
    key = latest;
    checker.finish(checker.before([], values), key);
  };
}

export function instrument(plan: Plan, trace: boolean, check: boolean): Plan {
  const made: Step[] = [];
  const watch = (label: string, callback?: Callback): void => {
    if (!trace) return;
    const watcher = new StepTrace(label, lineOf(callback));
    steps.push(watcher);
    made.push(hidden("filter", watcher.see));
  };
  watch(plan.source.name ?? SOURCES[plan.source.kind]);
  plan.steps.forEach((step, index) => {
    const observed = observeStep(step, (reduce, byUser) => {
      const tracer = new ReducerTrace(index + 1, lineOf(reduce), byUser);
      const checker = new SplitCheck(reduce, byUser ? BY_USER : MERGING, () => slotOf(reduce));
      reducers.push(tracer);
      checks.push(checker);
      return [...(trace ? [tracer] : []), ...(check ? [checker] : [])];
    });
    if (check) checkCombiner(step);
    made.push(step);
    if (observed) made.push(hidden("map", observed.open));
    wrappers.push(...(observed?.reducers ?? []));
    watch(step.name ?? step.kind, firstCallback(step));
  });
  return { source: plan.source, steps: made };
}

/** The script's reducers keep their slots until tasks start, so that their lines are found. */
export function startTask(stage: number, task: number): void {
  if (originals.length === 0) originals.push(...callbacks);
  wrappers.forEach((wrapper, i) => (callbacks[slots[i]] = wrapper));
  Object.assign(place, { stage: stage + 1, task: task + 1 });
  for (const check of checks) check.startTask();
  if (steps.length > 0) takeTrace();
}

/** What the script's own reducer gave, of results that tasks hold. */
export function withoutEnvelopes(slot: number, results: unknown[]): unknown[] {
  return callbacks[slot] === originals[slot] ? results : results.map((each) => (each as Envelope).value);
}

export function noteSlots(flattened: Plan): void {
  for (const step of flattened.steps) {
    for (const { kind, callback } of step.kind === "mapReduce" ? [] : (step.reducers ?? [])) {
      if (kind === "custom") slots.push(Number(callback));
    }
  }
}

export function takeTrace(): string {
  const take = (each: StepTrace | ReducerTrace): object => each.take();
  return JSON.stringify({ steps: steps.map(take), reducers: reducers.map(take) });
}
