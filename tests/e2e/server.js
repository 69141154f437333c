// Starts `quern serve` on loopback, and talks to it.
import assert from "node:assert/strict";
import path from "node:path";

import { newFolder, script, start, until } from "./harness.js";

export const SECRET = "the-api-secret";
export const TOKEN = "the-project-token";
export const COUNT = script("Events().reduce(mixpanel.reducer.count())");

export const basic = (user, password = "") => ({
  Authorization: "Basic " + Buffer.from(`${user}:${password}`).toString("base64"),
});

export async function serve(store = path.join(newFolder(), "store"), ...flags) {
  const env = { QUERN_SECRET: SECRET, QUERN_TOKEN: TOKEN };
  return connect(start(["serve", "--store", store, "--port", "0", ...flags], { env }), store);
}

export async function connect(started, store) {
  const { child, printed, done } = started;
  const url = await until(() => {
    assert.equal(child.exitCode, null, printed.stderr);
    return printed.stderr.match(/ at (https?:\/\/127\.0\.0\.1:\d+)\n/)?.[1];
  });

  /** A GET, or with a body a POST. The reply has `status`, `headers`, `text` and `json`. */
  async function send(target, body, headers = basic(SECRET), options = {}) {
    const method = body === undefined ? "GET" : "POST";
    const response = await fetch(url + target, { method, body, headers, ...options });
    const text = await response.text();
    return {
      status: response.status,
      headers: response.headers,
      text,
      get json() {
        return JSON.parse(text);
      },
    };
  }

  const jql = (text, fields = {}, options = {}) =>
    send("/api/query/jql", new URLSearchParams({ script: text, ...fields }), undefined, options);

  /** The result of a query that must succeed. */
  async function query(expression) {
    const reply = await jql(script(expression));
    assert.equal(reply.status, 200, reply.text);
    return reply.json;
  }

  const metric = async (name) => {
    const lines = (await send("/metrics")).text.split("\n");
    return Number(lines.find((line) => line.startsWith(name + " "))?.slice(name.length));
  };

  function stop(signal = "SIGTERM") {
    child.kill(signal);
    return done;
  }

  return { ...started, store, url, host: url.split("//")[1], send, jql, query, metric, stop };
}
