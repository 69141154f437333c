// Spark in one process, as local[2].
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { newFolder, newStore, script } from "../e2e/harness.js";
import { on, start, succeed, upload, writeLines } from "./harness.js";

const SPARK = on("local[2]", "spark.driver.maxResultSize=1m");

test("a query on S3 gives its result, logs and counters", async () => {
  const store = upload(await newStore(1000), "small");
  const query = script(`Events().filter((e) => {
    quern.counter("seen").add(1);
    if (e.properties.n === 7) console.log("seven");
    return e.distinct_id < "u2";
  }).groupBy(["distinct_id"], mixpanel.reducer.sum("properties.n"))`);
  const { stdout, stderr } = await succeed(["run", "--store", store, "-e", query, ...SPARK]);
  assert.deepEqual(JSON.parse(stdout), [
    { key: ["u0"], value: 49500 },
    { key: ["u1"], value: 49600 },
  ]);
  assert.equal(stderr, "[stage 1, task 1] seven\nCounters:\n  seen: 1000\n");
});

test("tasks shuffle, and write parts that have the same columns", async () => {
  const numbers = writeLines("numbers.txt", 600_000, (i) => i);
  const query = script(`quern.files("${numbers}", {format: "lines"}).mapReduce({
    map: (line, emit) => emit(line % 200000, +line),
    reduce: (key, values) => (key === 199999 ? {last: true} : {all: [...values].join(" ")}),
    partitions: 2,
    partitionBy: (key) => key % 2,
  })`);
  const folder = newFolder();
  const log = path.join(newFolder(), "log");
  await succeed([
    "run",
    "-e",
    query,
    "--format",
    "csv",
    "-o",
    folder,
    ...SPARK,
    "--spark-log",
    log,
  ]);
  assert.match(fs.readFileSync(log, "utf8"), /ShuffleMapStage[^]*Quern: write the result/);
  assert.deepEqual(fs.readdirSync(folder), ["_SUCCESS", "part-00000.csv", "part-00001.csv"]);
  for (const part of [0, 1]) {
    const keys = Array.from({ length: 100_000 }, (_, i) => 2 * i + part);
    const rows = keys.map((k) =>
      k === 199999 ? `${k},,true` : `${k},${k} ${k + 2e5} ${k + 4e5},`,
    );
    const text = fs.readFileSync(`${folder}/part-0000${part}.csv`, "utf8");
    assert.ok(text === ["key,value.all,value.last", ...rows, ""].join("\n"), text.slice(0, 200));
  }
});

test("a large result streams through a small driver, in order", async () => {
  const lines = writeLines("lines.txt", 500_000, (i) => `line ${i}`);
  const job = ["stream", lines, "--mapper", "cat", "--partitions", "0", "--split-size", "1M"];
  const { stdout } = await succeed([...job, ...SPARK]);
  assert.ok(stdout === fs.readFileSync(lines, "utf8"));
});

test("a limit ends a stage early, and takes the first rows", async () => {
  const lines = writeLines("lines.txt", 3_000_000, (i) => i);
  const query = script(`quern.files("${lines}", {format: "lines"}).map(Number).limit(400000)`);
  const { stdout } = await succeed(["run", "-e", query, ...SPARK]);
  assert.ok(stdout === JSON.stringify([...Array(400_000).keys()]) + "\n");
});

test("a script's error comes back as it does locally, and Spark does not retry it", async () => {
  const query = script("Events().map((e) => e.properties.n === 7 ? e.no.such : 0)");
  const job = ["run", "--store", await newStore(100), "-e", query];
  const log = path.join(newFolder(), "log");
  const failed = await start([...job, ...on("local[2,4]"), "--spark-log", log]).done;
  assert.match(failed.stderr, /TypeError/);
  assert.deepEqual(failed, await start(job).done);
  assert.doesNotMatch(fs.readFileSync(log, "utf8"), /Lost task/);
});

test("what is wrong before any task is told without Spark", async () => {
  const none = { env: { SPARK_HOME: newFolder() } };
  const run = (query) => start(["run", "-e", query, ...SPARK], none).done;
  assert.match((await run("function main( {")).stderr, /SyntaxError/);
  const { status, stderr } = await run(script("quern.from([1])"));
  assert.equal(status, 2);
  assert.match(stderr, /needs spark-submit, which is not in .*SPARK_HOME/);
});
