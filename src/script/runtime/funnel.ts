import { Analysis, path, summary, type Test } from "./analysis";
import { DAY } from "./dates";
import type { Plan } from "./extension";
import { isArray, isObject } from "./native";
import { Options } from "./options";

const OPTIONS = [
  ...["steps", "window", "entry", "count", "grace", "order", "anchored", "exclude", "hold"],
  ...["breakdown", "attribution", "top", "trend", "percentiles", "gap", "splitAtMidnight"],
  "listUsers",
];
/** Each step and each exclusion has a bit. */
const MAX_TESTS = 32;

function isStepNumber(value: unknown, steps: number): value is number {
  return typeof value === "number" && Number.isInteger(value) && value >= 1 && value <= steps;
}

/** For each position, the steps that may stand there: all those between two anchored ones. */
function stretches(funnel: Analysis, count: number, anyOrder: boolean): number[][] {
  const anchored = funnel.list("anchored");
  if (!anchored.every((step) => anyOrder && isStepNumber(step, count))) {
    funnel.fail("anchored", 'a list of step numbers, with order: "any"');
  }
  const free = (index: number): boolean => anyOrder && !anchored.includes(index + 1);
  const groups: number[][] = [];
  for (let index = 0; index < count; index++) {
    groups.push(index > 0 && free(index) && free(index - 1) ? groups[index - 1] : []);
    groups[index].push(index);
  }
  return groups;
}

/** An exclusion's test, and the steps between which it applies. */
function exclusion(funnel: Analysis, given: unknown, count: number): [Test, number, number] {
  if (!isObject(given) || !("between" in given)) return [funnel.test("exclude", given), 1, count];
  const { between, ...rest } = given;
  const [from, to] = isArray(between) && between.length === 2 ? between : [];
  if (!isStepNumber(from, count) || !isStepNumber(to, count) || from >= to) {
    funnel.fail("between", `two ascending step numbers, such as [1, ${String(count)}]`, between);
  }
  return [funnel.test("exclude", rest), from, to];
}

function windowOf(funnel: Analysis, countsSessions: boolean): [size: number, ofSessions: boolean] {
  const given = funnel.get("window") ?? (countsSessions ? { sessions: 1 } : undefined);
  if (!isObject(given)) return [funnel.duration("window", 7 * DAY), false];
  const sessions = new Options(given, ["sessions"], "funnel's window").count("sessions", NaN, 1);
  funnel.note("window", `${String(sessions)} session${sessions === 1 ? "" : "s"}`);
  return [sessions - 1, true];
}

function percentilesOf(funnel: Analysis): number[] {
  const wanted = funnel.list("percentiles");
  if (wanted.every((p): p is number => typeof p === "number" && p > 0 && p < 100)) {
    return [...new Set(wanted)];
  }
  return funnel.fail("percentiles", "a list of numbers above 0 and below 100");
}

function attributionOf(funnel: Analysis, count: number): string | number {
  const given = funnel.get("attribution");
  if (typeof given !== "number") return funnel.choice("attribution", ["first", "last"]);
  funnel.note("attribution", `step ${String(given)}`);
  return funnel.count("attribution", 1, 1, count);
}

export function funnel(plan: Plan, given: unknown): Plan {
  const funnel: Analysis = new Analysis(plan, given, OPTIONS, "funnel");
  const listed = funnel.get("steps");
  if (!isArray(listed) || listed.length === 0) funnel.fail("steps", "a list of events");
  const steps = Array.from(listed, (step) => funnel.test("each step", step));
  const exclusions = funnel.list("exclude").map((item) => exclusion(funnel, item, steps.length));
  if (steps.length + exclusions.length > MAX_TESTS) {
    throw new RangeError(`a funnel can have at most ${String(MAX_TESTS)} steps and exclusions`);
  }

  const entry = funnel.choice("entry", ["first", "best"]);
  const count = funnel.choice("count", ["uniques", "totals", "sessions"]);
  if (entry === "best" && count === "totals") {
    throw new RangeError('funnel: count "totals" takes every attempt, so entry cannot be "best"');
  }
  const [window, ofSessions] = windowOf(funnel, count === "sessions");
  const grace = funnel.duration("grace", 2000);
  const order = funnel.choice("order", ["ordered", "strict", "any"]);
  const groups = stretches(funnel, steps.length, order === "any");
  for (const [test, from, to] of exclusions) {
    funnel.note("exclude", `"${test.label}" between ${String(from)} and ${String(to)}`);
  }
  const breakdown = funnel.values("breakdown");
  const dated = (funnel.get("trend") ?? false) !== false;
  if (dated && funnel.get("trend") !== true) funnel.choice("trend", ["day"]);
  const percentiles = percentilesOf(funnel);

  const tests = [...steps, ...exclusions.map(([test]) => test)];
  const usesSessions = ofSessions || count === "sessions";
  if (order !== "strict" && !usesSessions) funnel.narrowTo(tests);

  const mask = (bits: number[]): number => bits.reduce((sum, bit) => sum + 2 ** bit, 0);
  const options = {
    tests: tests.map((test) => test.choices),
    steps: groups.map(mask),
    exclusions: steps.map((_, at) =>
      mask(
        exclusions.flatMap(([, from, to], i) => (from <= at && at < to ? steps.length + i : [])),
      ),
    ),
    labels: groups.map((group, at) => {
      const names = group.map((index) => steps[index].label).join(", ");
      return group.length === 1 ? names : `${String(at - group[0] + 1)} of ${names}`;
    }),
    entry,
    count,
    window,
    window_of_sessions: ofSessions,
    sessions: usesSessions ? funnel.sessionBreaks() : undefined,
    grace,
    strict: order === "strict",
    hold: funnel.values("hold"),
    breakdown,
    attribution: breakdown.length > 0 ? attributionOf(funnel, steps.length) : "first",
    top: funnel.count("top", 200, 1),
    dated,
    percentiles: ["median_time", ...percentiles.map((p) => `p${String(p)}_time`)],
  };
  const keys = [...(breakdown.length > 0 ? ["segment"] : []), ...(dated ? ["day"] : []), "step"];
  const reducers = [
    { kind: "count" },
    { kind: "sum", input: path("time_to_convert") },
    { kind: "sum", input: path("step_time") },
    { kind: "percentiles", input: path("time_to_convert"), percentiles: [50, ...percentiles] },
  ];
  return funnel.plan(options, [
    { kind: "groupBy", keys: keys.map(path), reducers, reducer_list: true },
    summary("funnel summary", options),
  ]);
}
