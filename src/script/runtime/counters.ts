// quern.counter. Each task reports what it added, and only the run that counts is summed.

import { isQuiet } from "./console";
import { describe } from "./inspect";

const MAX_COUNTERS = 10_000;

const counters = new Map<string, Counter>();

class Counter {
  #total = 0;
  #touched = false;

  add(amount: unknown = 1): void {
    if (!Number.isFinite(amount)) {
      throw new TypeError(`a counter takes a finite number, not ${describe(amount)}`);
    }
    if (isQuiet()) return;
    this.#total += amount as number;
    this.#touched = true;
  }

  static take(counter: Counter): number | undefined {
    const total = counter.#touched ? counter.#total : undefined;
    counter.#total = 0;
    counter.#touched = false;
    return total;
  }
}

export function counter(name: unknown): Counter {
  if (typeof name !== "string") {
    throw new TypeError(`quern.counter takes a name, not ${describe(name)}`);
  }
  let found = counters.get(name);
  if (found) return found;
  if (counters.size === MAX_COUNTERS) {
    throw new RangeError(`a query can have at most ${String(MAX_COUNTERS)} counters; use groupBy`);
  }
  counters.set(name, (found = new Counter()));
  return found;
}

export function takeCounts(): [string, number][] {
  const counts: [string, number][] = [];
  counters.forEach((each, name) => {
    const total = Counter.take(each);
    if (total !== undefined) counts.push([name, total]);
  });
  return counts;
}
