// What releases promise about stores and models, and a store that several commands use at once.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { newFolder, quern, script, start, writeExport } from "./harness.js";
import { COUNT } from "./server.js";

const SAMPLES = path.join(import.meta.dirname, "../samples");

async function result(...args) {
  const { status, stdout, stderr } = await quern(args);
  assert.equal(status, 0, stderr);
  return stdout && JSON.parse(stdout);
}

function copyOf(sample) {
  const copy = path.join(newFolder(), sample);
  fs.cpSync(path.join(SAMPLES, sample), copy, { recursive: true });
  return copy;
}

// samples/make_v1.sh says what went into it.
test("a store of format 1 is read, and can be added to and compacted", async () => {
  const store = copyOf("store-v1");
  const query = (expression) => result("run", "--store", store, "-e", script(expression));
  async function check(more) {
    assert.equal((await quern(["verify", "--store", store])).status, 0);
    const row = "e => [e.distinct_id, e.name, new Date(e.time).toJSON().slice(5, 16), _.omit(e.properties, (v, k) => k[0] == '$')]";
    assert.deepEqual(await query(`Events({to_date: "2024-12-31"}).sortAsc("time").map(${row})`), [
      ["ann", "view", "03-01T09:00", { page: "home", tags: [1, { a: null }] }],
      ["ann", "buy", "03-01T09:01", { price: 4.5, gift: true, due: "2024-03-05T00:00:00.000Z" }],
      ["ann", "login", "04-01T09:00", {}],
      ["bo", "view", "04-01T09:01", { page: "cart" }],
      ["bo", "login", "04-01T09:02", {}],
    ]);
    assert.deepEqual(await query("People().map(p => [p.distinct_id, _.pick(p.properties, 'plan', 'visits')])"), [
      ["ann", { plan: "pro", visits: 3 }],
      ["bo", { plan: "free" }],
    ]);
    assert.deepEqual(await query("Events().reduce(mixpanel.reducer.count())"), [5 + more]);
  }
  await check(0);
  const view = (id) => JSON.stringify({ event: "view", properties: { time: 1.75e9, distinct_id: id } });
  const added = ["cy", "gone"].map(view).join("\n");
  assert.equal((await quern(["import", "--store", store, "-"], { input: added })).status, 0);
  await result("compact", "--store", store);
  await check(1);
});

test("a model of version 1 recommends", async () => {
  const [best] = await result("recommend", "--model", copyOf("model-v1.jsonl"), "d", "--top", "1");
  assert.deepEqual(best, { item: "a", reason: "rule", because: ["d"], count: 2, confidence: 1, lift: 2.5 });
});

test("a newer store or model is refused by name, and left alone", async () => {
  const [store, model] = ["store-v1", "model-v1.jsonl"].map(copyOf);
  const edit = (file, from, to) => fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace(from, to));
  edit(path.join(store, "current"), "format 1", "format 2");
  edit(model, '"version":1', '"version":2');
  const before = fs.readdirSync(store);
  const commands = [["run", "-e", COUNT], ["import", writeExport(1)], ["serve", "--port", "0"], ["forget", "ann"], ["info"], ["export"], ["verify"], ["compact"], ["demo"]];
  for (const args of [...commands.map((command) => [...command, "--store", store]), ["recommend", "--model", model, "a"]]) {
    const { status, stderr } = await quern(args);
    assert.equal(status, 1, args[0]);
    assert.match(stderr, /version 2.*this Quern reads.*version 1/);
  }
  assert.deepEqual(fs.readdirSync(store), before);
});

test("imports at once, into a store that none has made yet, lose and double nothing", async () => {
  const store = path.join(newFolder(), "store");
  // Each file starts with all the events of the shorter ones.
  const files = [5000, 20_000, 20_000, 10_000].map(writeExport);
  await Promise.all(files.map((file) => result("import", "--store", store, file)));
  const totals = script("Events().reduce([mixpanel.reducer.count(), quern.reducer.unique('properties.n')])");
  assert.deepEqual(await result("run", "--store", store, "-e", totals), [[20_000, 20_000]]);
  assert.equal((await quern(["verify", "--store", store])).status, 0);
});

test("a closed pipe ends each command quietly, and leaves no temporary file", async () => {
  const [store, events, env] = [path.join(newFolder(), "store"), writeExport(20_000), { TMPDIR: newFolder() }];
  await result("import", "--store", store, events);
  const input = "a b c d e f g h i j k l m n o p q r\n".repeat(2000);
  for (const args of [
    ["export", "--store", store],
    ["export", "--store", store, "--format", "parquet"],
    ["info", "--store", store],
    ["run", "--data", events, "-e", script("Events()"), "--format", "csv"],
    ["stream", events, "--reducer", "cat"],
    ["mine", "-", "--min-count", "1"],
    ["recommend", "--model", path.join(SAMPLES, "model-v1.jsonl"), "--baskets", "-"],
  ]) {
    const { child, done } = start(args, { input, env });
    child.stdout.destroy();
    const { signal, stderr } = await done;
    assert.equal(signal, "SIGPIPE", `${args[0]}: ${stderr}`);
    assert.doesNotMatch(stderr, /quern:/);
    assert.deepEqual(fs.readdirSync(env.TMPDIR), []);
  }
});

test("the sample shop leaves the other files of its folder alone", async () => {
  const store = newFolder();
  const own = path.join(store, "sample.jsonl");
  fs.writeFileSync(own, "mine\n");
  assert.equal((await quern(["demo", "--visitors", "1", "--store", store])).status, 0);
  assert.equal(fs.readFileSync(own, "utf8"), "mine\n");
});
