// Workers that die, and queries that are stopped.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { alive, busyWorkersOf, newFolder, newStore, quern, script } from "./harness.js";
import { start, TIGHT_MEMORY, until, workersOf, writeExport } from "./harness.js";

const EVENTS = 200_000;
const store = await newStore(EVENTS);
const ENDLESS = script("Events().map(() => { for (;;); })");
const run = (text, ...flags) => ["run", "--store", store, "--workers", "2", "-e", text, ...flags];

test("a killed worker's task runs again, and nothing is lost or repeated", async () => {
  const slow = `function main() {
    return Events().filter(e => e.properties.n % 20000 == 0).map(e => {
      for (var i = 0, x = 0; i < 8e6; i++) x = Math.sqrt(x + i);
      console.log(e.properties.n);
      return x > 0 && e.properties.n;
    });
  }`;
  const { child, done } = start(run(slow));
  process.kill(await until(() => busyWorkersOf(child)[0]), "SIGKILL");
  const { status, stdout, stderr } = await done;
  assert.equal(status, 0, stderr);
  const expected = Array.from({ length: 10 }, (_, i) => i * 20000);
  assert.deepEqual(JSON.parse(stdout), expected);
  assert.equal(stderr.replace(/^\[stage 1, task \d+\] /gm, ""), expected.join("\n") + "\n");
});

test("a task that keeps killing its worker ends the query", async () => {
  const { child, done } = start(["run", "--store", store, "--workers", "1", "-e", ENDLESS]);
  for (let deaths = 0; deaths < 4; deaths++) {
    const worker = await until(() => busyWorkersOf(child)[0]);
    process.kill(worker, "SIGKILL");
    await until(() => !alive(worker));
  }
  const { status, stderr } = await done;
  assert.equal(status, 1);
  assert.match(stderr, /died 4 times while running task 1 of stage 1.*signal 9/);
});

test("limits on time and memory", async () => {
  const late = await quern(run(ENDLESS, "--timeout", "100ms"));
  assert.deepEqual([late.status, late.stdout], [1, ""]);
  assert.match(late.stderr, /time limit.*100 ms/);
  const hoard = "var kept = []; for (;;) kept.push(new Array(1e6).fill(0.5));";
  const large = await quern(run(hoard, "--memory", "256M"));
  assert.equal(large.status, 1);
  assert.match(large.stderr, /memory/);
});

test("Ctrl-C leaves no process or file behind", async () => {
  const cwd = newFolder();
  const args = ["run", "--data", writeExport(5), "-e", ENDLESS, "-o", "out.json"];
  const { child, done } = start(args, { cwd, env: { TMPDIR: cwd } });
  await until(() => busyWorkersOf(child)[0]);
  const workers = workersOf(child);
  child.kill("SIGINT");
  assert.equal((await done).signal, "SIGINT");
  assert.deepEqual([workers.filter(alive), fs.readdirSync(cwd)], [[], []]);
});

test("Ctrl-C also ends a command that waits for its input", async () => {
  const env = { TMPDIR: newFolder() };
  const { child, done } = start(["run", "--data", "-", "-e", ENDLESS], { env, input: null });
  await until(() => workersOf(child)[0]);
  child.kill("SIGINT");
  assert.equal((await done).signal, "SIGINT");
  assert.deepEqual(fs.readdirSync(env.TMPDIR), []);
});

test("workers die with their parent", async () => {
  const { child } = start(run(ENDLESS));
  await until(() => busyWorkersOf(child)[0]);
  const workers = workersOf(child);
  child.kill("SIGKILL");
  await until(() => !workers.some(alive));
});

test("a closed pipe ends the query quietly", async () => {
  const { child, done } = start(run(script("Events()")));
  child.stdout.once("data", () => child.stdout.destroy());
  const { signal, stderr } = await done;
  assert.deepEqual([signal, stderr], ["SIGPIPE", ""]);
});

test("a large result is the same for any number of workers", async () => {
  const text = script('Events().groupBy(["properties.n"], mixpanel.reducer.count())');
  const rows = Array.from({ length: EVENTS }, (_, n) => ({ key: [n], value: 1 }));
  for (const workers of ["1", "5"]) {
    const { stdout } = await quern(["run", "--store", store, "--workers", workers, "-e", text]);
    assert.ok(stdout === JSON.stringify(rows) + "\n");
  }
});

test("a query that does not fit in memory gets advice on what holds too much", TIGHT_MEMORY, async () => {
  const hoard = "items.map(() => new Array(1e4).fill(0.5)).length";
  const cases = [
    [`reduce((previous, items) => ${hoard})`, /The reducer on line \d+ gets each group's items all at once/],
    [`reduce((previous, items) => previous.length + ${hoard})`, /The reducer on line \d+ gets each group's/],
    ["reduce(quern.reducer.collect((e) => String(e.time).repeat(1e4)))", /collect holds all of a group's values/],
    [
      "map((e) => ({key: [new Array(1e4).fill(0.5)], value: 1})).applyGroupLimits([])",
      /applyGroupLimits holds all the rows/,
    ],
    ["groupByUser((state, events) => events.map(() => new Array(1e6).fill(0.5)))", /Each user's events are held/],
  ];
  for (const [steps, advice] of cases) {
    const { status, stderr } = await quern(run(script(`Events().${steps}`), "--memory", "128M"));
    assert.equal(status, 1);
    assert.match(stderr, /memory/);
    assert.match(stderr, advice);
  }
});

test("a reducer that drops all but its best rows too early gets its group in one call", async () => {
  // No batch has 3,000 keys, but each task has, and drops the one key that all three share.
  const read = "(split) => _.range(8192).map((i) => (i == 0 ? 1e6 : split * 1e4 + (i >> 1)))";
  const best = `(previous, items) => {
    const counts = new Map();
    for (const [key, n] of [...previous.flat(), ...items.map((key) => [key, 1])]) {
      counts.set(key, (counts.get(key) ?? 0) + n);
    }
    return [...counts].sort((a, b) => b[1] - a[1] || a[0] - b[0]).slice(0, 3000);
  }`;
  const text = script(`quern.reader({splits: () => [0, 1, 2], read: ${read}}).reduce(${best}).map((top) => top[0])`);
  assert.equal((await quern(run(text))).stdout, "[[1000000,3]]\n");
});

test("only a reducer that reads its state gets a huge user in several calls", async () => {
  const folder = newFolder();
  const log = path.join(folder, "log.csv");
  fs.writeFileSync(log, "user,time\n" + "a,1700000000\n".repeat(1_000_001));
  const flags = ["--data", log, "--event-name", "tap", "--user-column", "user", "--time", "time"];
  const calls = script(`Events().groupByUser([
    (state, events) => (state || []).concat(events.length),
    (state, events) => events.length,
  ]).map(row => row.value)`);
  const { stdout } = await quern(["run", "-e", calls, ...flags]);
  assert.deepEqual(JSON.parse(stdout), [[[1_000_000, 1], 1_000_001]]);
});

test("a user too large for a compiled reducer stays on the optimised path", async () => {
  const folder = newFolder();
  const [log, stats] = ["log.csv", "stats.json"].map((name) => path.join(folder, name));
  fs.writeFileSync(log, "user,time\n" + "a,1700000000\n".repeat(1_100_000));
  // Each map has room for an entry for each event, and all together exceed 3 GiB.
  const maps = Array.from({ length: 80 }, (_, i) => `m${i}`);
  const counts = script(`Events().groupByUser((state, events) => {
    ${maps.map((map) => `const ${map} = {};`).join(" ")}
    for (const e of events) {
      if (e.time < 0) { ${maps.slice(1).map((map) => `${map}[e.name] = 1;`).join(" ")} }
      m0[e.name] = (m0[e.name] || 0) + 1;
    }
    return m0.tap + ${maps.map((map) => `Object.keys(${map}).length`).join(" + ")};
  }).map(row => row.value)`);
  const { stdout } = await quern(["run", "-e", counts, "--data", log, "--event-name", "tap", "--stats", stats]);
  assert.deepEqual(JSON.parse(stdout), [1_100_001]);
  const { optimized, restarts } = JSON.parse(fs.readFileSync(stats, "utf8"));
  assert.deepEqual({ optimized, restarts }, { optimized: true, restarts: 1 });
});
