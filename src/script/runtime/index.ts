// The JavaScript half of a context: it sets up a script's globals, and exports what C++ calls.

import { mapperFunctions } from "./accessors";
import { behavior } from "./behavior";
import { builtinsState, watch, watchBuiltins } from "./builtins";
import { flattenPlan, install, sourceFunctions } from "./collection";
import { consoleFunctions } from "./console";
import { counter, takeCounts } from "./counters";
import { derivedOf, optimizerHooks, twinColumns } from "./derived";
import { files } from "./files";
import { loopSupport } from "./loop_support";
import { mining } from "./mining";
import { type Callback, define, defineLazily, native } from "./native";
import { merges } from "./probe";
import { random, seedRandom } from "./random";
import { reducerFunctions } from "./reducers";
import { stream } from "./stream";
import { addTimeBuckets } from "./time_buckets";

// These would let a script block, run machine code, or run after its query has ended.
const REMOVED = ["WebAssembly", "SharedArrayBuffer", "Atomics", "FinalizationRegistry"];

const callbacks: Callback[] = [];

function loadUnderscore(): object {
  const underscore = native.loadUnderscore();
  watch(underscore);
  return underscore;
}

function setUpGlobals(): void {
  for (const name of REMOVED) Reflect.deleteProperty(globalThis, name);
  const mixpanel = { ...mapperFunctions, reducer: { ...reducerFunctions } };
  addTimeBuckets(mixpanel);
  const quern = { counter };
  for (const extension of [files, mining, behavior, stream]) Object.assign(quern, install(extension));
  Object.assign(globalThis, sourceFunctions, { mixpanel, quern, console: consoleFunctions });
  defineLazily(globalThis, "_", loadUnderscore);
  Math.random = random;
  watchBuiltins();
}

function start(params: string, optimized: boolean): void {
  define(globalThis, "params", JSON.parse(params));
  if (optimized) define(globalThis, "$quern", optimizerHooks, false);
}

function plan(main: unknown): unknown {
  if (typeof main !== "function") {
    throw new ReferenceError("the script must define a function main() that returns a collection");
  }
  return flattenPlan((main as Callback)(), callbacks);
}

setUpGlobals();

export const runtime = {
  ...loopSupport,
  callbacks,
  twinColumns,
  start,
  plan,
  builtinsState,
  seedRandom,
  takeCounts,
  derivedOf: (slot: number): Callback | undefined => derivedOf(callbacks[slot], slot),
  merges: (slot: number, samples: unknown[][]): boolean => merges(callbacks[slot], samples),
};
