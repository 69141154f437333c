// Events and profiles that arrive over HTTP, and leave by it.
import assert from "node:assert/strict";
import fs from "node:fs";
import https from "node:https";
import path from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import Mixpanel from "mixpanel";

import { busyWorkersOf, alive, newFolder, quern, script, start, until } from "./harness.js";
import { writeExport } from "./harness.js";
import { basic, SECRET, serve, TOKEN } from "./server.js";

const MARCH_1 = 1709251200;
const event = (id, properties = {}) => ({
  event: "buy",
  properties: { time: MARCH_1, distinct_id: "a", $insert_id: id, token: TOKEN, ...properties },
});
const base64 = (value) => Buffer.from(JSON.stringify(value)).toString("base64");
const ids = (server) => server.query("Events().map(e => e.properties.$insert_id).sortAsc()");
const call = (owner, method, ...args) => promisify(owner[method]).call(owner, ...args);

test("the mixpanel package tracks events and edits profiles", async () => {
  const server = await serve();
  const sdk = Mixpanel.init(TOKEN, { host: server.host, protocol: "http", key: SECRET });
  const text = "~~~>>>???"; // In base64 this has a + and a /, which a batch leaves unescaped.
  await call(sdk, "track", "one", { distinct_id: "a", text });
  await call(sdk, "track_batch", [{ event: "batch", properties: { distinct_id: "a", text } }], {});
  await call(sdk, "import", "old", new Date(MARCH_1 * 1000), { distinct_id: "b", text });
  const summary = "[e.name, e.distinct_id, e.properties.text, 'token' in e.properties]";
  assert.deepEqual(await server.query(`Events().sortAsc("name").map(e => ${summary})`), [
    ["batch", "a", text, false],
    ["old", "b", text, false],
    ["one", "a", text, false],
  ]);

  await call(sdk.people, "set", "a", { plan: "free", gone: 1 });
  await call(sdk.people, "set_once", "a", { plan: "paid", first: 1 });
  await call(sdk.people, "increment", "a", "visits", 2);
  await call(sdk.people, "append", "a", "tags", "x");
  await call(sdk.people, "union", "a", { tags: ["x", "y", "z"] });
  await call(sdk.people, "remove", "a", { tags: "y" });
  await call(sdk.people, "unset", "a", "gone");
  await call(sdk.people, "set", "b", { plan: "free" });
  await call(sdk.people, "delete_user", "b");
  await call(sdk.groups, "set", "company", "c", { size: 3 });
  assert.deepEqual(await server.query('People().map(u => _.omit(u.properties, "$last_seen"))'), [
    { plan: "free", first: 1, visits: 2, tags: ["x", "z"] },
  ]);

  const stranger = Mixpanel.init("wrong", { host: server.host, protocol: "http", verbose: true });
  await assert.rejects(call(stranger, "track", "x", {}), /token/);
});

test("over TLS, the package imports with the secret, and a hang-up cancels", async (t) => {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => path.join(newFolder(), name));
  const args = "req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  await start([...args.split(" "), "-keyout", key, "-out", cert], { program: "openssl" }).done;
  const server = await serve(undefined, "--tls-cert", cert, "--tls-key", key);
  const { request } = https;
  const ca = fs.readFileSync(cert);
  t.mock.method(https, "request", (options, done) => request({ ...options, ca }, done));
  const sdk = Mixpanel.init(TOKEN, { host: server.host, secret: SECRET });
  await call(sdk, "import_batch", [event("1"), event("2")], {});

  const curl = (text) => {
    const flags = ["--cacert", cert, "-u", `${SECRET}:`, "--data-urlencode", `script=${text}`];
    return start([`${server.url}/api/2.0/jql`, ...flags], { program: "curl" });
  };
  assert.equal((await curl(script("Events().map(e => e.name)")).done).stdout, '["buy","buy"]\n');
  const endless = curl(script("Events().map(() => { for (;;); })"));
  const worker = await until(() => busyWorkersOf(server.child)[0]);
  endless.child.kill();
  await until(() => !alive(worker));
});

test("every encoding of a payload", async () => {
  const { send, ...server } = await serve();
  const json = (id) => JSON.stringify(event(id, { text: "a+b&c=%20" }));
  for (const [target, body, headers] of [
    ["/track", json("1")],
    ["/track/", `[${json("2")}]`],
    ["/track", `${json("3")}\n${json("4")}\n`],
    ["/track/?ip=1&_=1", new URLSearchParams({ data: json("5") })],
    ["/track", new URLSearchParams({ data: base64([JSON.parse(json("6"))]) })],
    ["/track", base64(JSON.parse(json("7")))],
    [`/track?data=${encodeURIComponent(json("8"))}`],
    ["/import", gzipSync(json("9")), { ...basic(TOKEN), "Content-Encoding": "gzip" }],
  ]) {
    assert.equal((await send(target, body, headers ?? {})).text, "1", target + body);
  }
  assert.deepEqual(await ids(server), [..."123456789"]);
  const texts = 'Events().groupBy(["properties.text"], mixpanel.reducer.count())';
  assert.deepEqual(await server.query(texts), [{ key: ["a+b&c=%20"], value: 9 }]);
});

test("every form of reply, to any site's page", async () => {
  const { send, ...server } = await serve();
  const track = (query, data, headers = {}) => send(`/track?${query}`, JSON.stringify(data), headers);
  const wrong = event("wrong", { token: "other" });
  assert.equal((await track("", wrong)).text, "0");
  assert.equal((await send("/track", "{", {})).text, "0");
  assert.equal((await track("", [wrong, event("1")])).text, "1");
  assert.deepEqual((await track("verbose=1", event("1"))).json, { status: 1, error: null });
  assert.match((await track("verbose=1", wrong)).json.error, /token/);
  assert.equal((await track("img=1", event("1"))).headers.get("content-type"), "image/gif");
  assert.match((await track("callback=mp._jsc['1']", event("1"))).text, /mp\._jsc\['1'\]\(1\)/);
  assert.equal((await track("callback=alert(1)", event("wrong"))).status, 400);
  assert.equal((await send("/import", JSON.stringify(event("wrong")), {})).status, 401);
  assert.deepEqual(await ids(server), ["1"]);

  const page = { Origin: "https://shop.example", "Access-Control-Request-Headers": "content-type" };
  const preflight = await send("/engage/", undefined, page, { method: "OPTIONS" });
  assert.equal(preflight.headers.get("access-control-allow-headers"), "content-type");
  for (const { headers } of [preflight, await track("", event("1"), page)]) {
    assert.equal(headers.get("access-control-allow-origin"), page.Origin);
    assert.equal(headers.get("access-control-allow-credentials"), "true");
  }
});

test("a strict import names what failed, and stores the rest", async () => {
  const server = await serve();
  const send = (events) => server.send("/import?strict=1&project_id=1", JSON.stringify(events));
  assert.deepEqual((await send([event("1")])).json, { code: 200, num_records_imported: 1, status: "OK" });
  const { status, json } = await send([event("2"), event("3", { time: 5 }), event("no spaces")]);
  assert.deepEqual([status, json.status, json.num_records_imported], [400, "Bad Request", 1]);
  assert.deepEqual(
    json.failed_records.map((record) => [record.index, record.$insert_id, record.field]),
    [
      [1, "3", "properties.time"],
      [2, "no spaces", "properties.$insert_id"],
    ],
  );
  assert.deepEqual(await ids(server), ["1", "2"]);
});

test("what is invalid in an acknowledged batch is kept aside, until its user is forgotten", async () => {
  const server = await serve();
  const track = async (...events) => (await server.send("/track", JSON.stringify(events), {})).text;
  assert.equal(await track(event("told", { time: "soon" })), "0");
  const late = event("2", { time: "soon", token: SECRET });
  assert.equal(await track(event("1"), late, event("3", { token: "another" })), "1");
  const [file] = fs.globSync(path.join(server.store, "rejected-*"));
  const { reason, row } = JSON.parse(fs.readFileSync(file, "utf8"));
  assert.match(reason, /properties.time/);
  assert.deepEqual(JSON.parse(row), event("2", { time: "soon", token: null }));
  await quern(["forget", "a", "--store", server.store]);
  assert.equal(fs.readFileSync(file, "utf8"), "");

  await quern(["import", writeExport(1), "--drop", "ip", "--store", server.store]);
  await track(event("4"), event("5", { time: "soon", ip: "192.0.2.1" }));
  assert.deepEqual(JSON.parse(fs.readFileSync(file, "utf8")), { endpoint: "track", reason: "properties.time" });
});

test("a forgotten user's old events are not taken again, but their new ones are", async () => {
  const server = await serve();
  const send = (...events) => server.send("/import", JSON.stringify(events));
  await send(event("old", { time: 1.7e9 }));
  assert.equal((await quern(["forget", "a", "--store", server.store])).status, 0);
  await send(event("old", { time: 1.7e9 }), event("new", { time: Date.now() + 1000 }));
  assert.deepEqual(await ids(server), ["new"]);
});

test("acknowledged events survive kill -9, and a retried batch is not doubled", async () => {
  let server = await serve();
  const sent = [];
  const acknowledged = [];
  const send = (id) => server.send("/import?strict=1", JSON.stringify([event(id)]));
  for (let round = 1; round <= 5; round++) {
    const write = async () => {
      for (;;) {
        const id = `id-${sent.length}`;
        sent.push(id);
        if ((await send(id)).status === 200) acknowledged.push(id);
      }
    };
    const writers = Promise.allSettled([write(), write(), write()]);
    await until(() => acknowledged.length >= round * 10);
    await server.stop("SIGKILL");
    await writers;
    server = await serve(server.store);
    const stored = new Set(await ids(server));
    assert.ok(acknowledged.every((id) => stored.has(id)));
  }
  await Promise.all(sent.map(send));
  assert.deepEqual(await ids(server), sent.toSorted());
});

test("the command line works beside the server", async () => {
  const server = await serve();
  await server.send("/track", JSON.stringify(event("1")));
  for (const args of [["import", writeExport(4)], ["compact"], ["verify"]]) {
    const { status, stderr } = await quern([...args, "--store", server.store]);
    assert.equal(status, 0, stderr);
  }
  await server.send("/track", JSON.stringify(event("2")));
  const count = "Events().reduce(mixpanel.reducer.count())";
  assert.deepEqual(await server.query(count), [6]);
  assert.equal((await quern(["run", "--store", server.store, "-e", script(count)])).stdout, "[6]\n");
});

test("events are exported by date, name and expression", async () => {
  const { send } = await serve();
  const events = [event("1", { n: 1 }), event("2", { n: 2, time: MARCH_1 * 1000 + 1500 })];
  events.push({ ...event("3"), event: "view" }, event("4", { time: MARCH_1 + 86400 }));
  await send("/import", JSON.stringify(events));
  const exported = async (fields) => {
    const query = new URLSearchParams({ from_date: "2024-03-01", to_date: "2024-03-01", ...fields });
    const { text } = await send(`/api/2.0/export/?${query}`);
    return text.split("\n").filter(Boolean).map(JSON.parse);
  };
  assert.equal((await exported({})).length, 3);
  assert.equal((await exported({ limit: 2 })).length, 2);
  assert.equal((await exported({ event: '["view"]' }))[0].properties.$insert_id, "3");
  const where = 'properties["n"] > 1';
  const [{ event: name, properties }, ...others] = await exported({ where });
  assert.deepEqual([name, properties.time, properties.distinct_id, others], ["buy", MARCH_1 + 1, "a", []]);
  assert.equal((await exported({ where, time_in_ms: true }))[0].properties.time, MARCH_1 * 1000 + 1500);
  for (const query of ["from_date=March", "where=1+%2B", "event=view", "limit=100001"]) {
    const days = query.includes("date") ? "" : "&from_date=2024-03-01";
    assert.equal((await send(`/api/2.0/export?${query}${days}&to_date=2024-03-01`)).status, 400);
  }
});

test("profiles are queried in pages that later writes do not move", async () => {
  const { send } = await serve();
  const set = (id, n) => ({ $token: TOKEN, $distinct_id: id, $set: { n, other: true } });
  await send("/engage", JSON.stringify(Array.from({ length: 1500 }, (_, n) => set(`u${n}`, n))));
  const query = async (fields) => (await send("/api/query/engage", new URLSearchParams(fields))).json;
  const { results, session_id, ...first } = await query({});
  assert.deepEqual(first, { page: 0, page_size: 1000, status: "ok", total: 1500 });
  await send("/engage", JSON.stringify(set("a", -1)));
  const second = await query({ page: 1, session_id });
  const all = [...results, ...second.results].map((profile) => profile.$distinct_id);
  assert.deepEqual([all.length, new Set(all).size], [1500, 1500]);

  const only = { output_properties: '["n"]' };
  const seventh = [{ $distinct_id: "u7", $properties: { n: 7 } }];
  assert.deepEqual((await query({ ...only, where: 'properties["n"] == 7' })).results, seventh);
  assert.deepEqual((await query({ ...only, selector: 'user["n"] == 7' })).results, seventh);
  assert.deepEqual((await query({ ...only, distinct_id: "u7" })).results, seventh);
  assert.equal((await query({ distinct_ids: '["u7", "u8", "nobody"]' })).total, 2);
  assert.match((await query({ filter_by_cohort: '{"id": 1}' })).error, /cohort/);
});
