// Compares each analysis, under random options, with a plain reducer on random events.
// QUERN_FUZZ_SEED and QUERN_FUZZ_ROUNDS choose other and more cases.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { inspect } from "node:util";

import * as models from "./analysis_models.js";
import { newFolder, quern } from "./harness.js";
import { serve } from "./server.js";

const { DAY } = models;
const HOUR = DAY / 24;
const ROUNDS = Number(process.env.QUERN_FUZZ_ROUNDS ?? 30);
const NAMES = ["a", "b", "c", "d"];

let seed = Number(process.env.QUERN_FUZZ_SEED ?? 1);
const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const pick = (...values) => values[below(values.length)];
const maybe = (...values) => pick(undefined, pick(...values));
const rarely = (...values) => maybe(maybe(...values));

/** Gaps fall on the edges of windows, grace periods, sessions and days. */
function randomEvents(count, gaps, names) {
  let time = Date.UTC(2024, 0, 20) + below(200) * HOUR;
  return Array.from({ length: count }, () => ({
    name: pick(...names),
    time: (time += pick(...gaps)),
    properties: { color: pick("red", "blue", 7, null, undefined), size: below(3) },
  }));
}

const SHORT_GAPS = [0, 1000, 2000, 2001, HOUR / 2, HOUR / 2 + 1, HOUR];
const users = new Map([
  ...Array.from({ length: 25 }, (_, i) => [
    `user${i}`,
    randomEvents(1 + below(30), [...SHORT_GAPS, DAY, 7 * DAY], NAMES),
  ]),
  // So many attempts that search far ahead make the funnel turn to its index.
  ["robot", [...randomEvents(90, [0, 3000], "a"), ...randomEvents(12, SHORT_GAPS, NAMES)]],
]);
users.get("robot").sort((a, b) => a.time - b.time);

const folder = newFolder();
const lines = [...users].flatMap(([id, events]) =>
  events.map(({ name, time, properties }, i) => {
    const all = { ...properties, time, distinct_id: id, $insert_id: `${id}-${i}` };
    return JSON.stringify({ event: name, properties: all }) + "\n";
  }),
);
fs.writeFileSync(path.join(folder, "events.jsonl"), lines.join(""));
const imported = await quern(["import", "events.jsonl", "--store", "store"], { cwd: folder });
assert.equal(imported.status, 0, imported.stderr);
const server = await serve(path.join(folder, "store"));

function source(value) {
  if (typeof value === "function") return String(value);
  if (Array.isArray(value)) return `[${value.map(source).join()}]`;
  if (typeof value !== "object") return inspect(value);
  return `{${Object.entries(value).map(([name, item]) => `${name}: ${source(item)}`)}}`;
}

const randomStep = () => pick(...NAMES, "a", ["a", "c"], (event) => event.properties.size > 1);
const sessionRules = () => ({ gap: rarely(0, HOUR), splitAtMidnight: maybe(true, false) });
const canonical = (rows) =>
  rows.map((row) => JSON.stringify(Object.entries(row).sort())).sort();
const groups = (rows, ...fields) =>
  Map.groupBy(rows, (row) => JSON.stringify(fields.map((field) => row[field])));

/** `check` gets the counted result, the users behind it, and the options. */
function compare(name, randomOptions, check) {
  test(name, async () => {
    for (let round = 0; round < ROUNDS; round++) {
      const options = randomOptions();
      const call = (extra) => `Events().${name}(${source({ ...options, ...extra })})`;
      const expected = [...users].flatMap(([id, events]) =>
        models[name](events, options).map((row) => ({ ...row, distinct_id: id })),
      );
      const listed = await server.query(call(check && { listUsers: true }));
      if (name === "funnel") listed.forEach((row) => delete row.event);
      try {
        assert.deepEqual(canonical(listed), canonical(expected));
        check?.(await server.query(call()), expected, options);
      } catch (error) {
        throw new Error(call(), { cause: error });
      }
    }
  });
}

compare(
  "funnel",
  () => {
    const steps = Array.from({ length: 2 + below(3) }, randomStep);
    // A funnel with no other options has a path of its own.
    if (below(4) === 0) return { steps, window: maybe(0, HOUR), grace: maybe(0, HOUR) };
    const order = maybe("strict", "any");
    const count = maybe("totals", "sessions");
    return {
      steps,
      order,
      count,
      anchored: order === "any" ? maybe([1], [2], [steps.length]) : undefined,
      entry: count === "totals" ? undefined : maybe("best"),
      window: maybe(0, HOUR, DAY, Infinity, { sessions: 1 }, { sessions: 3 }),
      grace: maybe(0, 0, HOUR),
      exclude: maybe("d", "a", [{ event: "c", between: [steps.length - 1, steps.length] }]),
      hold: rarely("size", ["color", "size"]),
      breakdown: maybe("color"),
      attribution: maybe("last", 1, 2),
      trend: rarely("day"),
      ...sessionRules(),
    };
  },
  (result, rows, { steps }) => {
    const reached = groups(rows, "segment", "day", "step");
    assert.equal(result.length, groups(rows, "segment", "day").size * steps.length);
    for (const { segment, day, step, users: count, ...figures } of result) {
      const at = (number) => reached.get(JSON.stringify([segment, day, number])) ?? [];
      const times = at(step).map((row) => row.time_to_convert).sort((a, b) => a - b);
      const mean = (field) => at(step).reduce((sum, row) => sum + row[field], 0) / count;
      const timed = step > 1 && count > 0;
      assert.equal(count, at(step).length);
      assert.equal(figures.conversion, count / at(1).length);
      const previous = at(Math.max(step - 1, 1)).length;
      assert.equal(figures.step_conversion, previous > 0 ? count / previous : null);
      assert.equal(figures.mean_time, timed ? mean("time_to_convert") : null);
      assert.equal(figures.mean_step_time, timed ? mean("step_time") : null);
      assert.equal(figures.median_time, timed ? times[Math.ceil(count / 2) - 1] : null);
    }
  },
);

compare(
  "retention",
  () => ({
    born: maybe(randomStep()),
    returned: maybe(randomStep()),
    unit: pick("day", "week", "month"),
    weekStart: maybe("sunday"),
    periods: maybe(0, 3),
    align: maybe("calendar"),
    mode: maybe("on"),
    cohort: maybe("first"),
    breakdown: rarely("color"),
  }),
  (result, rows, { periods = 12 }) => {
    const cells = groups(rows, "segment", "cohort", "period");
    assert.equal(result.length, groups(rows, "segment", "cohort").size * (periods + 1));
    for (const { segment, cohort, period, size, users: count } of result) {
      const at = (number) => cells.get(JSON.stringify([segment, cohort, number]))?.length ?? 0;
      assert.deepEqual([size, count], [at(null), at(period)]);
    }
  },
);

compare("sessions", () => ({
  ...sessionRules(),
  startEvent: rarely(randomStep()),
  endEvent: rarely(randomStep()),
  same: rarely("color"),
  exclude: maybe(randomStep()),
  properties: maybe(["color", "size"]),
}));

compare(
  "flows",
  () => {
    const direction = rarely("before");
    return {
      anchor: randomStep(),
      steps: maybe(0, 1, 5),
      collapse: maybe(true),
      direction,
      to: direction ? undefined : rarely(randomStep()),
      window: rarely(HOUR, DAY),
      count: maybe("totals", "sessions"),
      hide: rarely(randomStep()),
      hold: rarely("size"),
      split: rarely({ a: "color", b: "size" }),
      ...sessionRules(),
    };
  },
  (result, rows) => {
    const paths = [...groups(rows, "path").values()];
    const expected = paths.map((equal) => ({ path: equal[0].path, users: equal.length }));
    assert.deepEqual(canonical(result), canonical(expected));
    assert.ok(result.every((row, i) => i === 0 || row.users <= result[i - 1].users));
  },
);
