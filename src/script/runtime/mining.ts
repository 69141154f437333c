// .itemsets, .rules, .boughtTogether, quern.baskets and quern.fpgrowth. The miner is in src/mine.

import { type Accessor, toAccessor } from "./accessors";
import type { Extension, Plan } from "./extension";
import { BOOLEAN, checkOptions, ENCODING, isTexts, type Rule, toPatterns } from "./files";
import { describe } from "./inspect";
import { isArray, native } from "./native";
import type { Source } from "./sources";

type Options = Record<string, unknown>;

const oneOf = (...words: string[]): Rule => [
  `one of ${words.join(", ")}`,
  (value) => typeof value === "string" && words.includes(value),
];
const isCount = (value: unknown): boolean => Number.isInteger(value) && (value as number) >= 1;

const COUNT: Rule = ["a whole number from 1", isCount];
const BOUND: Rule = [COUNT[0], (value) => isCount(value) || value === Infinity];
const FRACTION: Rule = ["from 0 to 1", (v) => typeof v === "number" && v >= 0 && v <= 1];
const COLUMN: Rule = [
  "a path or a function",
  (value) => typeof value === "string" || typeof value === "function" || isTexts(value),
];

const SIZES = { minSize: COUNT, maxSize: BOUND };
const TARGET = oneOf("frequent", "closed", "maximal", "pairs");
const COMMON = {
  minCount: COUNT,
  minSupport: FRACTION,
  limit: BOUND,
  countOnly: BOOLEAN,
  basket: COLUMN,
  item: COLUMN,
  name: COLUMN,
  // Messages then name the flags of `quern mine`.
  flags: BOOLEAN,
};
const PATTERNS = { ...COMMON, ...SIZES, method: oneOf("auto", "fpgrowth", "combinations") };
const ITEMSETS = { ...PATTERNS, target: TARGET };
const RULES = {
  ...PATTERNS,
  minConfidence: FRACTION,
  maxConsequent: BOUND,
  model: BOOLEAN,
  holdout: FRACTION,
  time: COLUMN,
  top: COUNT,
};
const TOGETHER = { ...COMMON, top: BOUND };
const READING: Record<string, Rule> = {
  separator: ["one ASCII character", (v) => typeof v === "string" && /^[\t !#-~]$/.test(v)],
  encoding: ENCODING,
};

/** JSON has no infinity. */
function finite(options: Options): Options {
  const bounded = ([name, value]: [string, unknown]): [string, unknown] => [
    name,
    value === Infinity ? Number.MAX_SAFE_INTEGER : value,
  ];
  return Object.fromEntries(Object.entries(options).map(bounded));
}

function checkTogether(options: Options, owner: string): void {
  const has = (name: string): boolean => name in options;
  const refuse = (wrong: boolean, reason: string): void => {
    if (wrong) throw new TypeError(`${owner} ${reason}`);
  };
  refuse(has("minCount") && has("minSupport"), "takes minCount or minSupport, not both");
  refuse(has("basket") !== has("item"), "needs both basket and item to read order lines");
  refuse((has("name") || has("time")) && !has("item"), "takes name and time only for order lines");
  refuse(
    (has("model") || has("holdout")) && (options.maxConsequent ?? 1) !== 1,
    "recommends only from rules with one consequent",
  );
}

function mine(owner: string, rules: Record<string, Rule>, target: string) {
  return (plan: Plan, given: unknown): Plan => {
    const checked = checkOptions(given, rules, owner);
    checkTogether(checked, owner);
    const { basket, item, name, time, ...settings } = checked;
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
      source = { ...source, options: { ...(source.options as Options), byItem: true } };
    }
    const named = name !== undefined;
    const options = finite({ target, ...settings, input, named, timed: time !== undefined });
    const step = { kind: "extension", name: owner, keys: columns.map(toKey), options };
    return { source, steps: [...plan.steps, step] };
  };
}

function baskets(patterns: unknown, given: unknown): Source {
  const options = checkOptions(given, READING, "quern.baskets");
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
  const settings = checkOptions(given, { target: TARGET, ...SIZES, limit: BOUND }, owner);
  const options = finite({ ...settings, minCount: Math.ceil(minCount), method: "fpgrowth" });
  return native.call("fpgrowth", { baskets: batch, options });
}

export const mining: Extension = {
  sources: { baskets },
  methods: {
    itemsets: mine("itemsets", ITEMSETS, "frequent"),
    rules: mine("rules", RULES, "rules"),
    boughtTogether: mine("boughtTogether", TOGETHER, "together"),
  },
  functions: { fpgrowth },
};
