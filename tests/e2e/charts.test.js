// What the analyses show in a table, and their examples.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";

import { newFolder, quern, script } from "./harness.js";

const store = path.join(newFolder(), "store");
const LOG = `event,user,time
view,ann,2024-03-01 09:00
buy,ann,2024-03-01 09:30
view,ann,2024-03-02 10:00
view,bob,2024-03-01 12:00
view,cat,2024-03-02 12:00
view,dan,2024-03-02 13:00
view,dan,2024-03-03 13:00
`;
const flags = ["--event", "event", "--user", "user", "--time", "time", "--timezone", "Asia/Tokyo"];
await quern(["import", "-", "--store", store, ...flags], { input: LOG });

const table = (expression) =>
  quern(["run", "--store", store, "--format", "table", "-e", script(expression)]);

test("a funnel is bars, under a summary of its definition", async () => {
  const { stdout, stderr } = await table('Events().funnel({steps: ["view", "buy", "refund"]})');
  const [head, view, buy, refund] = stdout.split("\n");
  assert.match(head, /^step +event +users +of first +of previous +median$/);
  assert.match(view, /^1 +view +█{40} +4 +100.0%$/);
  assert.match(buy, /^2 +buy +█{10}░{30} +1 +25.0% +25.0% +30 min$/);
  assert.match(refund, /^3 +refund +░{40} +0 +0.0% +0.0%$/);
  assert.match(stderr, /no event is named "refund"/);
  assert.match(stderr, /entry first, count uniques, window 7d, grace 2s.* time zone Asia\/Tokyo/);
});

test("retention is a triangle, whose average leaves out unfinished periods", async () => {
  const options = '{periods: 2, align: "calendar", mode: "on", cohort: "first"}';
  const { stdout } = await table(`Events().retention(${options})`);
  assert.deepEqual(stdout.split("\n").slice(0, 4), [
    "cohort      size      0       1   2",
    "2024-03-01     2  50.0%   50.0%",
    "2024-03-02     2   0.0%   50.0%*",
    "average           25.0%   50.0%",
  ]);
});

test("rows of any other shape are a table", async () => {
  const { stdout } = await table('Events().funnel({steps: ["view"]}).map((r) => ({...r, n: 1}))');
  assert.match(stdout, /\(1 row\)\n$/);
});
