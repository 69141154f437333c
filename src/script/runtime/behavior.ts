// .funnel, .retention, .sessions and .flows. See behavior/analyses.h.

import { Analysis, ANY_EVENT, NO_EVENT, path, summary } from "./analysis";
import { DAY } from "./dates";
import type { Extension, Plan, Step } from "./extension";
import { funnel } from "./funnel";
import { isArray, isObject } from "./native";

/** Events that Mixpanel's servers make, and that are no sign of the user. */
const NOT_ACTIVITY = [
  ...["$identify", "$create_alias", "$merge", "$campaign_delivery", "$campaign_received"],
  ...["$campaign_bounced", "$campaign_marked_spam", "$message_suppressed", "$journey_entered"],
];
const WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const FIRST_MONDAY = 4 * DAY;
/** No clock is further behind UTC. */
const LATEST_ZONE = DAY / 2;

function countBy(...keys: string[]): Step {
  const reducers = [{ kind: "count" }];
  return { kind: "groupBy", keys: keys.map(path), reducers, reducer_list: true };
}

function retention(plan: Plan, given: unknown): Plan {
  const names = ["born", "returned", "unit", "periods", "align", "mode", "cohort", "weekStart"];
  const it = new Analysis(plan, given, [...names, "breakdown", "top", "listUsers"], "retention");
  const tests = [it.events("born", ANY_EVENT), it.events("returned", ANY_EVENT)];
  it.narrowTo(tests);
  const unit = it.choice("unit", ["day", "week", "month"]);
  const weekStart = unit === "week" ? WEEKDAYS.indexOf(it.choice("weekStart", WEEKDAYS)) : 0;
  const end = plan.source.to ?? Infinity;
  const options = {
    tests: tests.map((test) => test.choices),
    unit,
    length: { day: 1, week: 7, month: 30 }[unit] * DAY,
    origin: FIRST_MONDAY + weekStart * DAY,
    periods: it.count("periods", 12, 0, 1000),
    align: it.choice("align", ["rolling", "calendar"]),
    mode: it.choice("mode", ["on_or_after", "on"]),
    cohort: it.choice("cohort", ["every", "first"]),
    breakdown: it.values("breakdown"),
    top: it.count("top", 200, 1),
    dated: true,
    range_end: end,
    range_is_past: end + LATEST_ZONE <= Date.now(),
  };
  return it.plan(options, [
    countBy(...(options.breakdown.length > 0 ? ["segment"] : []), "cohort", "period"),
    summary("retention summary", options),
  ]);
}

/** From an object, or from a list of properties, which are then their own names. */
function namedValues(it: Analysis, option: string): [name: string, key: number][] {
  const given = it.get(option);
  const named = (item: unknown): [string, unknown] =>
    typeof item === "string"
      ? [item.replace(/^(event\.|user\.)?properties\./, ""), item]
      : it.fail(option, "a list of properties, or an object of paths and functions");
  const entries =
    isObject(given) && !isArray(given) ? Object.entries(given) : it.list(option).map(named);
  return [...new Map(entries)].map(([name, accessor]) => [name, it.value(option, accessor)]);
}

function sessions(plan: Plan, given: unknown): Plan {
  const names = ["gap", "splitAtMidnight", "startEvent", "endEvent", "same", "exclude"];
  const it = new Analysis(plan, given, [...names, "properties"], "sessions");
  const bounded = it.has("startEvent") || it.has("endEvent");
  const bounds = bounded
    ? [it.events("startEvent", ANY_EVENT), it.events("endEvent", NO_EVENT)]
    : [];
  const wanted = bounds.flatMap((test) => test.choices.map((choice) => choice.event));
  const usual = NOT_ACTIVITY.filter((event) => !wanted.includes(event)).map((event) => ({ event }));
  return it.plan({
    ...(bounded || it.has("same") ? it.sessionBreaks(Infinity) : it.sessionBreaks()),
    bounds: bounds.map((test) => test.choices),
    same: it.values("same"),
    exclude: [[...usual, ...it.events("exclude", NO_EVENT).choices]],
    properties: namedValues(it, "properties").map(([name, key]) => ({ name, key })),
  });
}

function splits(it: Analysis): object[] {
  const given = it.get("split") ?? {};
  if (!isObject(given) || isArray(given)) it.fail("split", "an object such as {Search: 'query'}");
  return Object.entries(given).map(([event, accessor]) => {
    it.checkEvent(event, false);
    it.note("split", JSON.stringify(event));
    return { event, keys: [it.value("split", accessor)] };
  });
}

function flows(plan: Plan, given: unknown): Plan {
  const names = [
    ...["anchor", "steps", "collapse", "direction", "to", "window", "count", "hide", "split"],
    ...["patterns", "hold", "view", "top", "gap", "splitAtMidnight", "listUsers"],
  ];
  const it: Analysis = new Analysis(plan, given, names, "flows");
  const tests = [it.events("anchor"), it.events("to", NO_EVENT), it.events("hide", NO_EVENT)];
  const direction = it.choice("direction", ["after", "before"]);
  if (it.has("to") && direction === "before") it.fail("direction", '"after" when there is a `to`');
  const patterns = it.list("patterns");
  if (patterns.some((item) => typeof item !== "string")) it.fail("patterns", "a list of strings");
  const count = it.choice("count", ["uniques", "totals", "sessions"]);
  const view = it.choice("view", ["paths", "steps"]);
  const options = {
    tests: tests.map((test) => test.choices),
    steps: it.count("steps", 3, 0, 100),
    collapse: it.flag("collapse"),
    direction,
    targeted: it.has("to"),
    window: it.duration("window", it.has("to") ? 30 * DAY : Infinity),
    count,
    sessions: count === "sessions" ? it.sessionBreaks() : undefined,
    split: splits(it),
    patterns,
    hold: it.values("hold"),
    view,
    top: it.count("top", view === "steps" ? 3 : Infinity, 1),
  };
  it.note("steps", options.steps);
  it.note("collapse", options.collapse);
  if (view === "steps") {
    return it.plan(options, [
      countBy("step", "event"),
      summary("step summary", options),
    ]);
  }
  return it.plan(options, [
    { ...countBy("path"), reducer_list: false },
    { kind: "sortDesc", accessor: path("value") },
    ...(options.top < Infinity ? [{ kind: "limit", count: options.top }] : []),
    summary("path summary"),
  ]);
}

export const behavior: Extension = { methods: { funnel, retention, sessions, flows } };
