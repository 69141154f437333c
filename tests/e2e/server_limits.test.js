// Scripts and requests that would take the server down if they could.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { alive, busyWorkersOf, newStore, quern, script, TIGHT_MEMORY, until, workersOf } from "./harness.js";
import { basic, COUNT, SECRET, serve, TOKEN } from "./server.js";

const store = await newStore(3);
const mapping = (body) => script(`Events().map(e => { ${body} })`);
const ENDLESS = mapping("for (;;);");

async function checkRefused(server, text, statuses, cause) {
  const reply = await server.jql(text);
  assert.ok(statuses.includes(reply.status), `${text.slice(0, 200)} gave ${reply.text}`);
  assert.match(reply.json.error, cause);
  assert.deepEqual((await server.jql(COUNT)).json, [3]);
}

test("endless scripts meet the time limit", async () => {
  const server = await serve(store, "--timeout", "400ms", "--workers", "1");
  const endless = [
    "for (;;);",
    ENDLESS,
    mapping("return { get a() { for (;;); } };"),
    mapping("return { toJSON() { for (;;); } };"),
    mapping('return /^(a+)+\\1$/.test("a".repeat(50) + "b");'),
  ];
  for (const text of endless) await checkRefused(server, text, [504], /time limit/);
  // Whether promise jobs run at all is not promised.
  const chain = await server.jql(`(function f() { Promise.resolve().then(f); })(); ${COUNT}`);
  assert.ok([200, 504].includes(chain.status), chain.text);
  assert.deepEqual((await server.jql(COUNT)).json, [3]);
});

test("greedy scripts meet the memory limit", TIGHT_MEMORY, async () => {
  const server = await serve(store, "--memory", "96M", "--workers", "1");
  for (const body of [
    "for (var kept = [];;) kept.push({ n: kept.length });",
    "return new Array(3e7).fill(0.5).length;",
    'return "x".repeat(3e8).split("").length;',
    "for (var items = [0.5];;) items = [...items, ...items];",
    'for (var text = "x";;) text = JSON.stringify([text, text]);',
    "return new Uint8Array(2e9).fill(1).length;",
    "for (var kept = [];;) kept.push(new Uint8Array(1e5).fill(1));",
  ]) {
    await checkRefused(server, mapping(body), [412, 413], /memory|RangeError/);
  }
});

test("deep scripts and results are refused", async () => {
  const server = await serve(store);
  for (const text of [
    mapping("return (function f() { return f() + 1; })();"),
    mapping("return " + "[".repeat(1e5) + "]".repeat(1e5)),
    mapping("for (var i = 0, a = []; i < 1e5; i++) a = [a]; return a;"),
    mapping("var a = {}; return a.a = a;"),
  ]) {
    await checkRefused(server, text, [412, 413], /stack|deep|nest|circular/i);
  }
});

test("a script reaches nothing outside, and leaves nothing for the next", async () => {
  const server = await serve(store, "--workers", "1");
  const once = (value) => server.query(`Events().reduce(mixpanel.reducer.count()).map(() => ${value})`);
  const names = ["process", "require", "fetch", "setTimeout", "WebAssembly", "Buffer"];
  assert.deepEqual(await once(`${JSON.stringify(names)}.filter(name => name in globalThis)`), [[]]);
  await checkRefused(server, mapping("Atomics.wait(new Int32Array(4), 0, 0)"), [412], /Error/);
  await once("(globalThis.left = Array.prototype.left = _.left = 1)");
  assert.deepEqual(await once("[globalThis.left, [].left, _.left]"), [[null, null, null]]);
});

test("bodies that are too large or too deep", async () => {
  const server = await serve(store, "--max-body", "1M");
  const large = "script=" + " ".repeat(2e6);
  const gzipped = { ...basic(SECRET), "Content-Encoding": "gzip" };
  const deep = "[".repeat(1e5) + "]".repeat(1e5);
  for (const target of ["/api/2.0/jql", "/import?strict=1"]) {
    for (const [body, headers] of [[large], [gzipSync(large), gzipped]]) {
      const { status, json } = await server.send(target, body, headers);
      assert.equal(status, 413);
      assert.match(json.error, /size limit of 1 MiB/);
    }
    assert.equal((await server.send(target, "not gzip", gzipped)).status, 400);
    assert.equal((await server.send(target, `{"params": ${deep}}`)).status, 400);
  }
  assert.deepEqual((await server.jql(COUNT)).json, [3]);
});

test("a long query holds up no other, the queue is bounded, and a hang-up cancels", async () => {
  const server = await serve(store, "--max-queries", "2", "--max-queue", "1");
  const count = (state, n) => until(async () => (await server.metric(`quern_queries_${state}`)) === n);
  const client = new AbortController();
  const hang = () => assert.rejects(server.jql(ENDLESS, {}, { signal: client.signal }));
  const hanging = [hang()];
  await count("running", 1);
  assert.deepEqual((await server.jql(COUNT)).json, [3]);
  hanging.push(hang());
  await until(() => busyWorkersOf(server.child).length === 2);
  const queued = server.jql(COUNT);
  await count("waiting", 1);
  const refused = await server.jql(COUNT);
  assert.equal(refused.status, 503);
  assert.match(refused.json.error, /queue is full/);

  const busy = busyWorkersOf(server.child);
  client.abort();
  await Promise.all(hanging);
  assert.deepEqual((await queued).json, [3]);
  await until(() => !busy.some(alive));
});

test("killed workers are replaced, and SIGTERM lets a query finish", async () => {
  const server = await serve(store);
  for (const worker of workersOf(server.child)) process.kill(worker, "SIGKILL");
  const slow = mapping("for (var i = 0, x = 0; i < 2e7; i++) x = Math.sqrt(x + i); return x > 0;");
  const reply = server.jql(slow);
  process.kill(await until(() => busyWorkersOf(server.child)[0]), "SIGKILL");
  const workers = workersOf(server.child);
  const { status } = await server.stop();
  assert.deepEqual([status, (await reply).json, workers.filter(alive)], [0, [true, true, true], []]);
});

test("idle workers do not keep the files that a commit replaces", async () => {
  const own = await newStore(3);
  const server = await serve(own);
  assert.deepEqual(await server.query('Events().reduce(mixpanel.reducer.sum("properties.n"))'), [3]);
  await until(async () => (await server.metric("quern_queries_running")) === 0);
  const mapped = () => workersOf(server.child).some((pid) => fs.readFileSync(`/proc/${pid}/maps`).includes(own));
  assert.ok(mapped());
  const input = JSON.stringify({ event: "later", properties: { time: 1709337600, distinct_id: "u1" } });
  assert.equal((await quern(["import", "--store", own, "-"], { input })).status, 0);
  assert.equal(fs.globSync(`${own}/*.manifest`).length, 1);
  await until(() => !mapped());
  assert.deepEqual((await server.jql(COUNT)).json, [4]);
});

test("the latest 32 profile sessions are kept, until a user is forgotten", async () => {
  const { send, store: own } = await serve();
  const profiles = Array.from({ length: 1001 }, (_, n) => ({ $token: TOKEN, $distinct_id: `u${n}`, $set: { n } }));
  await send("/engage", JSON.stringify(profiles));
  const ids = [];
  while (ids.length < 33) ids.push((await send("/api/query/engage")).json.session_id);
  const second = async (id) => (await send(`/api/query/engage?page=1&session_id=${id}`)).json;
  assert.match((await second(ids[0])).error, /session has expired/);
  assert.equal((await second(ids[1])).results.length, 1);
  assert.equal((await quern(["forget", "u7", "--store", own])).status, 0);
  assert.match((await second(ids[1])).error, /session has expired/);
});
