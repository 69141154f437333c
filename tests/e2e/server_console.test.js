// The endpoints behind the web console. web/tests drives the console itself.
import assert from "node:assert/strict";
import { test } from "node:test";

import { newStore, script, until } from "./harness.js";
import { SECRET, serve, TOKEN } from "./server.js";

const server = await serve(await newStore(20));
const signIn = (fields, headers = {}) =>
  server.send("/api/console/sign-in", JSON.stringify(fields), headers);
const { session } = (await signIn({ secret: SECRET })).json;
const ask = (name, fields) =>
  server.send(`/api/console/${name}`, fields && JSON.stringify(fields), {
    Authorization: `Bearer ${session}`,
  });

test("the printed link signs in once, and only the secret does otherwise", async () => {
  const code = await until(() => server.printed.stdout.match(/#code=(\w+)\n/)?.[1]);
  assert.equal((await signIn({ code }, { "Sec-Fetch-Site": "cross-site" })).status, 403);
  assert.equal((await signIn({ code })).json.session, session);
  for (const fields of [{ code }, { secret: TOKEN }, { secret: session }, {}]) {
    assert.equal((await signIn(fields)).status, 401);
  }
  assert.equal((await server.send("/api/console/store", undefined, {})).status, 401);
  assert.doesNotMatch(server.printed.stderr, new RegExp(`${code}|${session}`));
});

test("a run gives its rows, logs and error, and is among the jobs", async () => {
  const good = script('quern.from([1, 2]).map(n => (console.log("n", n), [n]))');
  const { rows, logs, error, job } = (await ask("run", { script: good })).json;
  assert.deepEqual([rows, error, job.state], [[[1], [2]], null, "done"]);
  assert.deepEqual(logs[1], { text: "n 2", stage: 1, task: 2 });
  assert.deepEqual(job.stats.stages[0].task_attempts, [1, 1]);

  const bad = (await ask("run", { script: "\n" + script("Events().map(e => e.a.b)") })).json;
  assert.deepEqual([bad.error.line, bad.job.state], [2, "failed"]);
  await server.query("Events().limit(1)");
  const { jobs } = (await ask("jobs")).json;
  assert.deepEqual(
    jobs.slice(0, 3).map(({ source, state }) => `${source} ${state}`),
    ["api done", "console failed", "console done"],
  );
});

test("a long result is cut short, and an endless query can be cancelled", async () => {
  const many = script("quern.from([0, 0, 0]).flatMap(() => _.range(90000))");
  const { rows, rows_left_out } = (await ask("run", { script: many })).json;
  assert.deepEqual([rows.length, rows_left_out], [200_000, true]);

  const endless = ask("run", { script: script("Events().map(() => { for (;;); })"), job: "abc" });
  await until(async () => (await ask("job?id=abc")).json.state === "running");
  await ask("cancel", { id: "abc" });
  assert.equal((await endless).json.job.state, "cancelled");
});
