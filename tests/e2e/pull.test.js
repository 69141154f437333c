// quern pull, against a mock of Mixpanel on this machine.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { text } from "node:stream/consumers";
import { describe, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { URL, URLSearchParams } from "node:url";
import { gzipSync } from "node:zlib";

import { newFolder, quern, script } from "./harness.js";

const env = { MIXPANEL_USERNAME: "robot", MIXPANEL_SECRET: "s3cret", MIXPANEL_PROJECT_ID: "7" };
const CREDENTIALS = Buffer.from("robot:s3cret").toString("base64");

const event = (date, id) => {
  const properties = { time: Date.parse(date), distinct_id: "u", $insert_id: id, ip: "192.0.2.1" };
  return JSON.stringify({ event: id, properties }) + "\n";
};

/** `trouble` has, for a date or a page, what to do in place of each of its next answers. */
async function mock(t, trouble = {}) {
  const days = { "2024-03-01": ["a", "b"], "2024-03-02": ["c"] };
  const profiles = ["u", "v", "w"].map((id) => ({ $distinct_id: id, $properties: { id } }));
  const asked = [];
  const server = http.createServer(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, "http://mock");
    const form = new URLSearchParams(await text(request));
    const known = request.headers.authorization === `Basic ${CREDENTIALS}`;
    if (!known || query.get("project_id") !== "7") return response.writeHead(401).end("who?");
    const page = Number(form.get("page"));
    const key = pathname === "/api/2.0/export" ? query.get("from_date") : `page ${page}`;
    asked.push({ key, at: Date.now() });
    if (trouble[key]?.length) return trouble[key].shift()(response);
    if (pathname === "/api/query/engage") {
      assert.equal(form.get("session_id"), page === 0 ? null : "s&1");
      const results = profiles.slice(2 * page, 2 * page + 2);
      return response.end(JSON.stringify({ page, page_size: 2, session_id: "s&1", results }));
    }
    assert.deepEqual([query.get("to_date"), query.get("time_in_ms")], [key, "true"]);
    const body = (days[key] ?? []).map((id) => event(key, id)).join("");
    response.writeHead(200, { "Content-Encoding": "gzip" }).end(gzipSync(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const cwd = newFolder();
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    cwd,
    days,
    asked,
    keys: () => asked.splice(0).map(({ key }) => key),
    pull: (flags, more) =>
      quern(["pull", "--url", url, "--to", "2024-03-02", ...flags], {
        cwd,
        env: { ...env, ...more },
      }),
    query: async (expression) =>
      JSON.parse((await quern(["run", "-e", script(expression)], { cwd })).stdout),
  };
}

const FROM = ["--from", "2024-03-01"];
const NAMES = "Events().map(e => e.name)";

describe("pull", { concurrency: true }, () => {
  test("gets days and pages, three a second at most", async (t) => {
    const { pull, query, asked } = await mock(t);
    const { status, stderr } = await pull(FROM);
    assert.equal(status, 0, stderr);
    assert.deepEqual(await query(NAMES), ["a", "b", "c"]);
    assert.deepEqual(await query("People().map(p => p.distinct_id)"), ["u", "v", "w"]);
    assert.ok(asked[3].at - asked[0].at >= 1000);
  });

  test("picks up late events, and goes on dropping", async (t) => {
    const { pull, query, days, keys } = await mock(t);
    await pull([...FROM, "--no-profiles", "--drop", "ip"]);
    keys();
    days["2024-03-02"].push("late");
    await pull(["--no-profiles", "--late-days", "1"]);
    assert.deepEqual(keys(), ["2024-03-02"]);
    assert.deepEqual(await query(NAMES), ["a", "b", "c", "late"]);
    assert.deepEqual(await query("Events().filter(e => e.properties.ip)"), []);
  });

  test("does not bring a forgotten user back", async (t) => {
    const { cwd, pull, query } = await mock(t);
    await pull(FROM);
    assert.equal((await quern(["forget", "u"], { cwd })).status, 0);
    assert.match((await pull([])).stderr, /Left out 4 rows of forgotten users/);
    assert.deepEqual(await query("join(Events(), People()).map(r => r.distinct_id)"), ["v", "w"]);
  });

  test("has no named file of raw data that a kill could leave", async (t) => {
    let texts;
    const slow = async (response) => {
      response.write(event("2024-03-02", "raw").repeat(1000));
      await setTimeout(200);
      texts = fs
        .readdirSync(cwd, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((file) => fs.readFileSync(`${file.parentPath}/${file.name}`));
      response.end();
    };
    const { cwd, pull } = await mock(t, { "2024-03-02": [slow] });
    await pull([...FROM, "--no-profiles", "--drop", "ip"], { TMPDIR: cwd });
    assert.ok(texts.length > 0 && !texts.some((bytes) => bytes.includes("192.0.2.1")));
  });

  test("does not call a property missing that only the events have", async (t) => {
    const { pull } = await mock(t);
    const { stderr } = await pull([...FROM, "--drop", "ip"]);
    assert.match(stderr, /Dropped 'ip'/);
    assert.doesNotMatch(stderr, /Dropped nothing/);
  });

  test("waits out a rate limit, and asks again for a day that is cut off", async (t) => {
    const part = event("2024-03-01", "partial");
    const { pull, query, asked } = await mock(t, {
      "2024-03-01": [
        (response) => response.end(part + "terminated early"),
        (response) => response.write(part, () => response.destroy()),
      ],
      "2024-03-02": [(response) => response.writeHead(429, { "Retry-After": "1" }).end()],
    });
    assert.equal((await pull([...FROM, "--no-profiles", "--skip-bad-rows"])).status, 0);
    assert.deepEqual(await query(NAMES), ["a", "b", "c"]);
    assert.ok(asked[4].at - asked[3].at >= 1000);
  });

  test("goes on from where it failed", async (t) => {
    const refuse = () => [(response) => response.writeHead(403).end("no")];
    const { pull, keys } = await mock(t, { "2024-03-02": refuse(), "page 1": refuse() });
    assert.equal((await pull(FROM)).status, 1);
    assert.deepEqual(keys(), ["2024-03-01", "2024-03-02"]);
    assert.equal((await pull(FROM)).status, 1);
    assert.deepEqual(keys(), ["2024-03-02", "page 0", "page 1"]);
    assert.equal((await pull(FROM)).status, 0);
    assert.deepEqual(keys(), ["page 1"]);
  });

  test("says what is wrong with the account, without the secret", async (t) => {
    const { pull } = await mock(t);
    const { status, stderr } = await pull(FROM, { MIXPANEL_SECRET: "hunter2" });
    assert.equal(status, 1);
    assert.match(stderr, /401.*\nCheck the service account/);
    assert.doesNotMatch(stderr, /hunter2/);
    assert.equal((await pull(FROM, { MIXPANEL_SECRET: "" })).status, 2);
  });
});
