// The JavaScript half of a context: it sets up a script's globals, and exports what C++ calls.

import { mapperFunctions } from "./accessors";
import { behavior } from "./behavior";
import { builtinsState, watch, watchBuiltins } from "./builtins";
import { flattenPlan, install, planOfResult, sourceFunctions } from "./collection";
import { consoleFunctions } from "./console";
import { counter, takeCounts } from "./counters";
import { instrument, noteSlots, startTask, takeTrace } from "./debugging";
import { derivedOf, optimizerHooks, twinColumns } from "./derived";
import { files } from "./files";
import { loopSupport } from "./loop_support";
import { mapReduce } from "./map_reduce";
import { mining } from "./mining";
import { type Callback, callbacks, define, defineLazily, native } from "./native";
import { operators } from "./operator";
import { Probe } from "./probe";
import { random, seedRandom } from "./random";
import { readers } from "./readers";
import { reducerFunctions, valueReducers } from "./reducers";
import { instantiate, outerValues } from "./routines";
import { noteSlips } from "./slips";
import { steps } from "./steps";
import { stream } from "./stream";
import { addTimeBuckets } from "./time_buckets";

// These would let a script block, run machine code, or run after its query has ended.
const REMOVED = ["WebAssembly", "SharedArrayBuffer", "Atomics", "FinalizationRegistry"];

function loadUnderscore(): object {
  const underscore = native.loadUnderscore();
  watch(underscore);
  return underscore;
}

function setUpGlobals(): void {
  for (const name of REMOVED) Reflect.deleteProperty(globalThis, name);
  // Its call sites would give a script the instance of a compiled callback.
  Object.defineProperty(Error, "prepareStackTrace", { set: () => undefined });
  const mixpanel = { ...mapperFunctions, reducer: { ...reducerFunctions } };
  addTimeBuckets(mixpanel);
  const quern = { counter, reducer: { ...reducerFunctions, ...valueReducers } };
  for (const extension of [readers, steps, mapReduce, files, mining, behavior, stream]) {
    Object.assign(quern, install(extension));
  }
  Object.assign(globalThis, sourceFunctions, { mixpanel, quern, console: consoleFunctions });
  defineLazily(globalThis, "_", loadUnderscore);
  Math.random = random;
  watchBuiltins();
}

function start(params: string, optimized: boolean): void {
  define(globalThis, "params", JSON.parse(params));
  if (optimized) define(globalThis, "$quern", optimizerHooks, false);
}

function takeRows(values: unknown[], indexes: Int32Array): unknown[] {
  const rows = loopSupport.pick(values, indexes, []);
  for (let row = 0; row < indexes.length; row++) values[indexes[row]] = undefined;
  return rows;
}

function plan(main: unknown, trace: boolean, check: boolean): unknown {
  if (typeof main !== "function") {
    throw new ReferenceError("the script must define a function main() that returns a collection");
  }
  const built = planOfResult((main as Callback)());
  noteSlips(built);
  const flattened = flattenPlan(trace || check ? instrument(built, trace, check) : built);
  noteSlots(flattened);
  return flattened;
}

setUpGlobals();

export const runtime = {
  ...loopSupport,
  callbacks,
  operators,
  twinColumns,
  start,
  plan,
  builtinsState,
  seedRandom,
  takeCounts,
  takeRows,
  startTask,
  takeTrace,
  derivedOf: (slot: number): Callback | undefined => derivedOf(callbacks[slot], slot),
  instantiate,
  outerValues: (slot: number, read?: Callback): unknown[] | undefined =>
    outerValues(read ?? derivedOf(callbacks[slot], callbacks.length + slot)),
  newProbe: (slot: number, readOnly: boolean): Probe => new Probe(slot, readOnly),
};
