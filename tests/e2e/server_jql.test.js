// The query protocol, and who may use it.
import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { text as readText } from "node:stream/consumers";
import { test } from "node:test";
import JqlClient from "mixpanel-jql";
import superagent from "superagent";

import { newFolder, newStore, quern, script, start, until } from "./harness.js";
import { basic, connect, COUNT, SECRET, serve, TOKEN } from "./server.js";

const EVENTS = 70_000;
const server = await serve(await newStore(EVENTS));
const { send, jql } = server;
const FORM = new URLSearchParams({ script: COUNT });
const ECHO = script("Events().reduce(mixpanel.reducer.count()).map(() => params)");

test("curl's documented call", async () => {
  const cwd = newFolder();
  fs.writeFileSync(path.join(cwd, "query.js"), ECHO);
  const args = [`${server.url}/api/2.0/jql`, "-u", `${SECRET}:`, "--silent"];
  args.push("--data-urlencode", "script@query.js", "--data-urlencode", 'params={"a": "1+1"}');
  assert.equal((await start(args, { program: "curl", cwd }).done).stdout, '[{"a":"1+1"}]\n');
});

test("the mixpanel-jql package", async (t) => {
  // The package has no setting for its host.
  t.mock.method(superagent, "post", (url) =>
    superagent("POST", url.replace(/^https:\/\/[^/]+/, server.url)),
  );
  const query = (text) => new JqlClient(SECRET).query().codes(text).params({ a: 1 }).send();
  assert.deepEqual(await query(ECHO), [{ a: 1 }]);
  await assert.rejects(query(script("nothing")), { status: 412, message: /nothing is not defined/ });
});

test("every path and kind of request", async () => {
  const fields = { script: ECHO, params: '{"é":1}', project_id: "1", workspace_id: "2" };
  const multipart = new FormData();
  for (const [name, value] of Object.entries(fields)) multipart.set(name, value);
  const padded = new URLSearchParams({ ...fields, script: ECHO + " ".repeat(1e6) });
  for (const [target, body] of [
    ["/api/query/jql?project_id=1", new URLSearchParams(fields)],
    ["/api/2.0/jql/", multipart],
    ["/api/2.0/jql", JSON.stringify(fields)],
    ["/api/2.0/jql", JSON.stringify({ script: ECHO, params: { é: 1 } })],
    [`/api/query/jql/?${padded}`],
  ]) {
    const reply = await send(target, body);
    assert.deepEqual([reply.status, reply.json], [200, [{ é: 1 }]]);
    assert.equal(reply.headers.get("content-type"), "application/json");
  }
});

test("CSV and the envelope", async () => {
  assert.equal((await jql(COUNT, { format: "csv" })).text, `value\n${EVENTS}\n`);
  const enveloped = await jql(COUNT, { output_format: "json_envelope" });
  assert.deepEqual(enveloped.json, { results: [EVENTS] });
});

test("a failure is JSON with the request and the error", async () => {
  const missing = await send("/api/2.0/jql?project_id=1");
  const error = "Missing required parameter: script";
  assert.deepEqual(missing.json, { request: "/api/2.0/jql?project_id=1", error });
  for (const [reply, status] of [
    [missing, 400],
    [await jql(COUNT, { params: "{" }), 400],
    [await jql(script("1")), 412],
    [await jql("function ("), 412],
    [await send("/" + "x".repeat(500_000), "body"), 404],
    [await send("/api/2.0/jql", "", undefined, { method: "PUT" }), 405],
    [await send("/api/2.0/jql?script=" + "x".repeat(1_100_000)), 414],
  ]) {
    assert.deepEqual([reply.status, Object.keys(reply.json)], [status, ["request", "error"]]);
  }
});

test("an exception is laid out as Mixpanel does it", async () => {
  const { status, json } = await jql("function main() {\n  return Events().take(1);\n}");
  const summary = "TypeError: Events(...).take is not a function";
  assert.equal(status, 412);
  assert.deepEqual(json.error.split("\n"), [
    `UserVisiblePreconditionFailedError: Uncaught exception ${summary}`,
    "  return Events().take(1);",
    "                  ^",
    "",
    "Stack trace:",
    summary,
    "    at main (<anonymous>:2:19)",
    "",
  ]);
});

test("a large result is streamed and gzipped, and a late failure drops the connection", async () => {
  const { headers, json } = await jql(script("Events()"));
  assert.equal(json.length, EVENTS);
  assert.equal(headers.get("transfer-encoding"), "chunked");
  assert.equal(headers.get("content-encoding"), "gzip");
  const last = `e.distinct_id == "u9" && e.properties.n == ${EVENTS - 1}`;
  await assert.rejects(jql(script(`Events().map(e => ${last} ? nothing : e)`)), /terminated/);
});

test("one connection serves many requests", async () => {
  const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
  const sockets = new Set();
  for (let i = 0; i < 150; i++) {
    const response = await new Promise((got) => http.get(`${server.url}/health`, { agent }, got));
    sockets.add(response.socket);
    assert.equal(await readText(response), '{"status":"ok"}');
  }
  assert.equal(sockets.size, 1);
  agent.destroy();
});

test("only the secret reads, in each of its forms", async () => {
  const allowed = [basic(SECRET), basic("account", SECRET), { Authorization: `Bearer ${SECRET}` }];
  for (const headers of allowed) {
    assert.equal((await send("/api/2.0/jql", FORM, headers)).status, 200);
  }
  for (const target of ["/api/2.0/jql", "/api/2.0/export", "/api/2.0/engage", "/metrics"]) {
    for (const headers of [{}, basic(""), basic(SECRET + "x"), basic(TOKEN)]) {
      assert.equal((await send(`${target}?api_key=${TOKEN}`, FORM, headers)).status, 401);
    }
  }
});

test("another site's page cannot query, even with the secret", async () => {
  const from = (headers) => send("/api/2.0/jql", FORM, { ...basic(SECRET), ...headers });
  for (const headers of [{ Origin: "https://a.example" }, { "Sec-Fetch-Site": "cross-site" }]) {
    const reply = await from(headers);
    assert.equal(reply.status, 403);
    assert.equal(reply.headers.get("access-control-allow-origin"), null);
  }
  assert.equal((await from({ Origin: server.url })).status, 200);
});

test("by default the secret is generated, private and kept", async () => {
  const store = await newStore(1);
  const file = path.join(store, "secret");
  let secret;
  for (let starts = 0; starts < 2; starts++) {
    const fresh = await connect(start(["serve", "--store", store, "--port", "0"]));
    secret ??= fs.readFileSync(file, "utf8").trim();
    assert.deepEqual((await fresh.send("/api/2.0/jql", FORM, basic(secret))).json, [1]);
    assert.ok(!(await fresh.stop()).stderr.includes(secret));
  }
  assert.match(secret, /^[0-9a-f]{32}$/);
  assert.equal(fs.statSync(file).mode & 0o777, 0o600);
});

test("a port that is taken is an error", async () => {
  const port = server.host.split(":")[1];
  const { status, stderr } = await quern(["serve", "--store", await newStore(1), "--port", port]);
  assert.equal(status, 1);
  assert.match(stderr, /cannot listen.*in use/);
});

test("each request is counted and logged, and no secret is", async () => {
  const name = 'quern_requests_total{endpoint="jql",status="200"}';
  const before = await server.metric(name);
  await send(`/api/2.0/jql?api_key=${SECRET}`, FORM);
  await send(`/${SECRET}`);
  await until(async () => (await server.metric(name)) === before + 1);
  const { status, stderr } = await server.stop();
  assert.equal(status, 0);
  assert.match(stderr, /^\S+Z 127\.0\.0\.1 POST \/api\/2\.0\/jql 200 8B [\d.]+ms$/m);
  assert.ok(!stderr.includes(SECRET) && !stderr.includes(TOKEN));
});
