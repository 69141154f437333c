// .itemsets, .rules, .boughtTogether, quern.baskets and quern.fpgrowth. The miner is in src/mine.

import { type Accessor, toAccessor } from "./accessors";
import type { Extension, Plan } from "./extension";
import { isTexts, textOptions, toPatterns } from "./files";
import { describe } from "./inspect";
import { isArray, native } from "./native";
import { Options } from "./options";
import type { Source } from "./sources";

const COUNTS = ["minCount", "minSize", "maxSize", "maxConsequent", "limit", "top"];
// With `flags`, messages name the flags of `quern mine`.
const COMMON = ["minCount", "minSupport", "limit", "countOnly", "basket", "item", "name", "flags"];
const PATTERNS = [...COMMON, "minSize", "maxSize", "method"];
const RULES = [...PATTERNS, "minConfidence", "maxConsequent", "model", "holdout", "time", "top"];

/** Those that were given, for mine/options.h. JSON has no infinity. */
function settings(it: Options): object {
  return {
    ...it.given(COUNTS, (name) => Math.min(it.count(name, 1, 1), Number.MAX_SAFE_INTEGER)),
    ...it.given(["minSupport", "minConfidence", "holdout"], (name) => it.fraction(name)),
    ...it.given(["countOnly", "model", "flags"], (name) => it.flag(name)),
    ...it.given(["target"], (name) => it.choice(name, ["frequent", "closed", "maximal", "pairs"])),
    ...it.given(["method"], (name) => it.choice(name, ["auto", "fpgrowth", "combinations"])),
  };
}

function checkTogether(it: Options): void {
  const has = (name: string): boolean => it.has(name);
  const refuse = (wrong: boolean, reason: string): void => {
    if (wrong) throw new TypeError(`${it.owner} ${reason}`);
  };
  refuse(has("minCount") && has("minSupport"), "takes minCount or minSupport, not both");
  refuse(has("basket") !== has("item"), "needs both basket and item to read order lines");
  refuse((has("name") || has("time")) && !has("item"), "takes name and time only for order lines");
  refuse(
    (has("model") || has("holdout")) && it.count("maxConsequent", 1, 1) !== 1,
    "recommends only from rules with one consequent",
  );
}

function mine(owner: string, names: string[], target: string) {
  return (plan: Plan, given: unknown): Plan => {
    const it = new Options(given, names, owner);
    checkTogether(it);
    const [item, basket, name, time] = ["item", "basket", "name", "time"].map((key) => it.get(key));
    // A list of names is a path whose steps may hold dots.
    const toKey = (column: unknown): Accessor =>
      isTexts(column) ? { kind: "path", path: [...column] } : toAccessor(column, owner);

    let { source } = plan;
    let input = "arrays";
    let columns: unknown[] = [""];
    if (item !== undefined) {
      input = "orders";
      columns = [item, basket, name, time].filter((column) => column !== undefined);
    } else if (source.name === "baskets" && plan.steps.length === 0) {
      input = "items";
      columns = ["item", "first"];
      source = { ...source, options: { ...(source.options as object), byItem: true } };
    }
    const options = { target, ...settings(it), input, named: it.has("name"), timed: it.has("time") };
    const step = { kind: "extension", name: owner, keys: columns.map(toKey), options };
    return { source, steps: [...plan.steps, step] };
  };
}

function baskets(patterns: unknown, given: unknown): Source {
  const options = textOptions(new Options(given, ["separator", "encoding"], "quern.baskets"));
  const paths = toPatterns(patterns, "quern.baskets");
  return { kind: "extension", name: "baskets", options: { paths, ...options } };
}

function fpgrowth(batch: unknown, minCount: unknown, given: unknown): unknown {
  const owner = "quern.fpgrowth";
  if (!isArray(batch)) {
    throw new TypeError(`${owner} takes an array of baskets, not ${describe(batch)}`);
  }
  if (typeof minCount !== "number" || !(minCount > 0)) {
    throw new TypeError(`${owner} takes a least count above 0, not ${describe(minCount)}`);
  }
  const it = new Options(given, ["target", "minSize", "maxSize", "limit"], owner);
  const least = Math.min(Math.ceil(minCount), Number.MAX_SAFE_INTEGER);
  const options = { ...settings(it), minCount: least, method: "fpgrowth" };
  return native.call("fpgrowth", { baskets: batch, options });
}

export const mining: Extension = {
  sources: { baskets },
  methods: {
    itemsets: mine("itemsets", [...PATTERNS, "target"], "frequent"),
    rules: mine("rules", RULES, "rules"),
    boughtTogether: mine("boughtTogether", [...COMMON, "top"], "together"),
  },
  functions: { fpgrowth },
};
