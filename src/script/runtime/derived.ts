// `$quern`, through which an optimised script reaches the runtime. optimize/optimizer.h has the
// contract.

import { dateHooks } from "./dates";
import { split } from "./key_splitter";
import { type Callback, isObject, native } from "./native";

const MAX_REMEMBERED = 1 << 17;
const GRAIN_SLOTS = 1 << 12;

const attached = new WeakMap<Callback, Callback[]>();

function attach(callback: Callback, slot: number, derived: Callback): Callback {
  const slots = attached.get(callback) ?? [];
  slots[slot] = derived;
  attached.set(callback, slots);
  return callback;
}

export function derivedOf(callback: Callback, slot: number): Callback | undefined {
  return attached.get(callback)?.[slot];
}

function isPrimitive(value: unknown): boolean {
  return !isObject(value) && typeof value !== "function";
}

function byGrain(grain: number, compute: Callback): (time: unknown) => unknown {
  // Neighbouring periods fall in neighbouring slots, so years of days never collide.
  const periods = new Float64Array(GRAIN_SLOTS).fill(NaN);
  const results = new Array<unknown>(GRAIN_SLOTS).fill(undefined);
  const learn = (time: unknown, period: number): unknown => {
    const result = compute(time);
    if (period === period && isPrimitive(result)) {
      periods[period & (GRAIN_SLOTS - 1)] = period;
      results[period & (GRAIN_SLOTS - 1)] = result;
    }
    return result;
  };
  return (time) => {
    // A Date drops a fraction towards 0, and has a last instant.
    const usable = typeof time === "number" && time > 0 && time < 8e15;
    const period = usable ? Math.floor(time / grain) : NaN;
    const slot = period & (GRAIN_SLOTS - 1);
    return periods[slot] === period ? results[slot] : learn(time, period);
  };
}

function byValue(compute: Callback): (text: unknown) => unknown {
  const results = new Map<unknown, unknown>();
  return (text) => {
    const known = results.get(text);
    if (known !== undefined) return known;
    const result = compute(text);
    if (typeof text === "string" && isPrimitive(result) && results.size < MAX_REMEMBERED) {
      results.set(text, result);
    }
    return result;
  };
}

/** What a twin's factory is given. */
export const twinColumns = {
  read: (path: unknown) => native.compileReader({ kind: "read", path }),
  has: (side: unknown) => native.compileReader({ kind: "has", path: [side] }),
  equals: (path: unknown, text: unknown, strict: unknown) =>
    native.compileReader({ kind: "equals", path, text, strict: Boolean(strict) }),
  lookup: (path: unknown) => native.compileReader({ kind: "lookup", path }),
};

export const optimizerHooks = { attach, byGrain, byValue, split, ...dateHooks };
