// Finds out whether a function(accumulators, items) can merge its own partial results: on the first
// items before its stage runs, and then wherever a task meets something new. See exec/merge_probe.h.
import { quietly } from "./console";
import { originals, withoutEnvelopes } from "./debugging";
import { close, equivalent } from "./equivalence";
import { native } from "./native";
import { place } from "./trace";
import { addTraits } from "./traits";
import { inHalves, mixed, type Reducer, thin, type Way, WAYS } from "./ways";

/** Up to this many items are split in every way. More are only halved. */
const MOST_FOR_ALL_WAYS = 1024;
const MOST_HALVED = 4096;
/** For the largest groups, in order of size. */
const SAMPLE_SIZES = [256, 24, 24, 24];
const FEW_ITEMS = 16;
const MOST_SUSPECTS = 64;
/** A result with no more holds no list that the other trials could not fill. */
const FEW_VALUES = 8;
const MOST_VALUES_REGROUPED = 20_000;
// The values and items that a task may look at: so many at first, and more with each item it reads.
const FIRST_ALLOWANCE = 1 << 15;
const ALLOWANCE_PER_ITEM = 1 / 4;
const COST_OF_A_TRIAL = 256;

function agrees(reduce: Reducer, fresh: () => unknown[], ways: Way[]): boolean {
  const expected = reduce([], fresh());
  // An order that does not come from the items' is the reducer's own work, which a merge must keep.
  const sorts = (): boolean => close(expected, reduce([], fresh().reverse()));
  return ways.every((way) => {
    const merged = way(reduce, fresh());
    return close(expected, merged) || (equivalent(expected, merged) && (way === mixed || !sorts()));
  });
}

function merges(reduce: Reducer, fresh: () => unknown[], count: number): boolean {
  if (count > MOST_FOR_ALL_WAYS) return agrees(reduce, fresh, [inHalves]);
  // Repeats show a reducer that counts distinct values per batch, and give a lone item a pair.
  const twice = (): unknown[] => [...fresh(), ...fresh()];
  return agrees(reduce, fresh, WAYS) && agrees(reduce, twice, count < FEW_ITEMS ? WAYS : [inHalves]);
}

/** Runs a trial with no logs or counts, and gives `failed` if it throws. */
function attempt<T>(trial: () => T, failed: T): T {
  try {
    return quietly(trial);
  } catch {
    return failed;
  }
}

export class Probe {
  /** Those of the results that have been tried. */
  private traits = new Set<number>();
  private allowance = 0;
  /** The new traits of each result that findUnusual last chose. */
  private novelties: number[][] = [];

  constructor(
    private readonly slot: number,
    private readonly readOnly: boolean,
  ) {}

  private get reduce(): Reducer {
    return originals[this.slot];
  }

  try(groups: unknown[][]): string | undefined {
    this.start("[]");
    const { reduce } = this;
    const noting: Reducer = (previous, items) => {
      const result = reduce(previous, items);
      addTraits(result, this.traits);
      return result;
    };
    const held = groups.filter((items) => items.length > 0).sort((a, b) => b.length - a.length);
    const few = held.reduce((count, items) => count + items.length, 0) < MOST_FOR_ALL_WAYS;
    // A group of one item is never merged, so a few of those are enough.
    const samples = few
      ? held.filter((items, rank) => items.length > 1 || rank < SAMPLE_SIZES.length)
      : held.slice(0, SAMPLE_SIZES.length).map((items, rank) => thin(items, SAMPLE_SIZES[rank]));
    const passes = (): boolean =>
      samples.every((items) => merges(noting, this.copier(items) ?? (() => items.slice()), items.length));
    const unusual = (): unknown[][] =>
      this.choose(held.map((items) => reduce([], items.slice()))).map((index) => held[index]);
    if (!attempt(passes, false) || !this.passes(few ? [] : attempt(unusual, []))) return undefined;
    return JSON.stringify([...this.traits]);
  }

  start(traits: string): void {
    this.traits = new Set(JSON.parse(traits) as number[]);
    this.allowance = FIRST_ALLOWANCE;
  }

  findUnusual(results: unknown[], items: number): number[] {
    this.allowance += items * ALLOWANCE_PER_ITEM;
    return attempt(() => this.choose(withoutEnvelopes(this.slot, results)), []);
  }

  passes(groups: unknown[][]): boolean {
    return groups.every((items, index) => {
      if (this.allowance < 0) return true;
      this.allowance -= items.length + COST_OF_A_TRIAL;
      const suspects = attempt(() => this.narrow(items, this.novelties[index]), []);
      const fresh = suspects.length > 0 && attempt(() => this.copier(suspects), undefined);
      return !fresh || attempt(() => merges(this.reduce, fresh, suspects.length), false);
    });
  }

  /** A reducer that keeps the best few may drop nothing until it merges. */
  regroups(enclosed: unknown[]): boolean {
    if (!Number.isInteger(Math.log2(place.task) / 2)) return true;
    const { reduce } = this;
    const partials = withoutEnvelopes(this.slot, enclosed);
    return attempt(() => {
      const size = addTraits(partials[0], new Set());
      if (size <= FEW_VALUES || size * partials.length > MOST_VALUES_REGROUPED) return true;
      const all = (): unknown[] => native.clone(partials);
      const more = (): unknown[] => native.clone(partials.slice(partials.length >> 1));
      return equivalent(reduce([...all(), ...more()], []), reduce([reduce(all(), []), ...more()], []));
    }, true);
  }

  private choose(results: unknown[]): number[] {
    const chosen = [];
    this.novelties = [];
    for (let index = 0; index < results.length && this.allowance > 0; index++) {
      const known = this.traits.size;
      this.allowance -= addTraits(results[index], this.traits);
      if (this.traits.size === known) continue;
      chosen.push(index);
      this.novelties.push([...this.traits].slice(known));
    }
    return chosen;
  }

  /** Halves the items for as long as one half gives a result with all the `wanted` traits. */
  private narrow(items: unknown[], wanted: number[]): unknown[] {
    const shows = (half: unknown[]): boolean => {
      const traits = new Set<number>();
      addTraits(this.reduce([], half.slice()), traits);
      return wanted.every((trait) => traits.has(trait));
    };
    let suspects = this.readOnly ? items : native.clone(items);
    while (suspects.length > MOST_SUSPECTS) {
      const middle = suspects.length >> 1;
      const half = [suspects.slice(0, middle), suspects.slice(middle)].find(shows);
      if (!half) break;
      suspects = half;
    }
    return thin(suspects, MOST_HALVED);
  }

  /** Gives each trial items that the others cannot change, unless the reducer fails on copies. */
  private copier(items: unknown[]): (() => unknown[]) | undefined {
    if (this.readOnly) return () => items.slice();
    try {
      this.reduce([], native.clone(items));
      return () => native.clone(items);
    } catch {
      return undefined;
    }
  }
}
