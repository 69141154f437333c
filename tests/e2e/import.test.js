// import, export and forget, where they need workers, Parquet or a running server.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { newFolder, quern, script } from "./harness.js";
import { serve } from "./server.js";

const sample = (name) => path.join(import.meta.dirname, "../samples", name);

/** Runs commands in a folder of their own, which has these files and the default store. */
function project(files = {}) {
  const cwd = newFolder();
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(cwd, name), text);
  const run = (args, options) => quern(args, { cwd, ...options });
  const succeed = async (args, options) => {
    const result = await run(args, options);
    assert.equal(result.status, 0, result.stderr);
    return result;
  };
  const query = async (expression, ...flags) =>
    JSON.parse((await succeed(["run", "-e", script(expression), ...flags])).stdout);
  return { cwd, run, succeed, query };
}

const VISITS = `{"session":9007199254740993,"steps":[{"at":1709251200000,"type":"view"},{"at":1709251201000,"type":"buy"}]}
{"session":2,"steps":[]}
{"session":3}
`;
const TRANSFORM = `function* transform(visit) {
  for (const step of visit.steps) {
    yield { event: step.type, user: visit.session, time: new Date(step.at) };
  }
}`;

test("a transform's error names the script's line, the input's line and the record", async () => {
  const { run } = project({ "visits.jsonl": VISITS, "steps.js": TRANSFORM });
  const { status, stderr } = await run(["import", "visits.jsonl", "--transform", "steps.js"]);
  assert.equal(status, 1);
  assert.match(stderr, /visits\.jsonl, line 3: the transform threw TypeError/);
  assert.match(stderr, /steps\.js:2:/);
  assert.match(stderr, /The record was \{"session":3\}/);
});

test("a transform makes events, and rejected rows are kept", async () => {
  const { cwd, succeed, query } = project({ "steps.js": TRANSFORM });
  const flags = ["--transform", "steps.js", "--skip-bad-rows"];
  const { stderr } = await succeed(["import", "-", ...flags], { input: VISITS });
  assert.deepEqual(await query("Events().map(e => [e.name, e.distinct_id, e.time])"), [
    ["view", "9007199254740993", 1709251200000],
    ["buy", "9007199254740993", 1709251201000],
  ]);
  const kept = fs.readFileSync(path.join(cwd, /rejected rows are in (.*)/.exec(stderr)[1]), "utf8");
  assert.equal(JSON.parse(kept).row, '{"session":3}');
});

test("a script that is no transform is refused", async () => {
  const { run } = project({ "a.csv": "x,y\n1,2\n", "bad.js": "\nfunction (", "none.js": "" });
  assert.match((await run(["import", "a.csv", "--transform", "bad.js"])).stderr, /bad\.js:2/);
  assert.match((await run(["import", "a.csv", "--transform", "none.js"])).stderr, /define/);
});

test("Parquet, even packed and piped, gives the store back", async () => {
  const { cwd, succeed, query } = project();
  const samples = ["identity.jsonl", "segment.jsonl", "posthog.jsonl", "mixed_types.jsonl"];
  await succeed(["import", ...samples.map(sample), "--timezone", "Asia/Tokyo"]);
  await succeed(["export", "-o", "all.parquet"]);
  await succeed(["import", "all.parquet", "--store", "direct"]);
  const input = gzipSync(fs.readFileSync(path.join(cwd, "all.parquet")));
  await succeed(["import", "-", "--store", "piped"], { input });
  const all = "join(Events(), People()).groupByUser((s, rows) => (s || []).concat(rows))";
  const expected = await query(all);
  assert.deepEqual(await query(all, "--store", "direct"), expected);
  assert.deepEqual(await query(all, "--store", "piped"), expected);
});

test("forget finds a hashed id, and fails for an unknown one", async () => {
  const { run, succeed, query } = project();
  await succeed(["import", sample("identity.jsonl"), "--hash", "distinct_id"]);
  assert.match((await succeed(["forget", "member-1"])).stderr, /3 events .* 2 ids/);
  assert.deepEqual(await query("Events().map(e => e.name)"), ["land"]);
  assert.equal((await run(["forget", "member-1"])).status, 1);
});

test("later imports and the server drop and hash what the first import did", async () => {
  const row = (day) => `event,user,time,email,ip\nbuy,a,2024-03-0${day},a@example.com,10.0.0.1\n`;
  const { cwd, run, succeed, query } = project({ "1.csv": row(1), "2.csv": row(2) });
  await succeed(["import", "1.csv", "--drop", "ip", "--hash", "email"]);
  assert.match((await run(["import", "2.csv"])).stderr, /imported with --hash 'email'/);
  const again = ["import", "2.csv", "--hash", "email"];
  assert.match((await run(again, { env: { QUERN_HASH_KEY: "k" } })).stderr, /QUERN_HASH_KEY/);
  await succeed(again);
  await succeed(["export", "-o", "all.jsonl"]);
  await succeed(["import", "all.jsonl", "--as-is"]);

  const server = await serve(path.join(cwd, "quern-data"));
  const details = { email: "a@example.com", ip: "10.0.0.1" };
  await server.send("/track", JSON.stringify({ event: "buy", properties: { distinct_id: "a", ...details } }));
  await server.send("/engage", JSON.stringify({ $distinct_id: "a", $set: details, $ignore_time: true }));
  await server.send("/track", JSON.stringify([{ event: "x", properties: { $ignore: true } }, { properties: details }]));
  await server.stop();
  const refused = fs.readdirSync(server.store).find((name) => name.startsWith("rejected"));
  assert.doesNotMatch(fs.readFileSync(path.join(server.store, refused), "utf8"), /example/);
  const hidden = { email: createHash("sha256").update(details.email).digest("hex") };
  assert.deepEqual(await query('Events().map("properties")'), [hidden, hidden, hidden]);
  assert.deepEqual(await query('People().map("properties")'), [hidden]);
});

test("an export of many splits is in order, and stops when a write fails", async () => {
  const rows = Array.from({ length: 100_000 }, (_, n) => `e,u${100_000 + n},${1709251200 + n}\n`);
  const { cwd, succeed } = project({ "a.csv": "event,user,time\n" + rows.join("") });
  await succeed(["import", "a.csv"]);
  const ids = (await succeed(["export"])).stdout.match(/u\d{6}/g);
  assert.equal(ids.join(), rows.map((row) => row.split(",")[1]).join());
  const { status, stderr } = await quern(["export", "-o", "/dev/full"], { cwd });
  assert.equal(status, 1);
  assert.match(stderr, /No space/);
});
