// A writer of a store on S3 is lost in the middle of a commit. Each test waits for its lease to end.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { buffer } from "node:stream/consumers";
import { describe, test } from "node:test";
import { script } from "../e2e/harness.js";
import { start, succeed } from "./harness.js";

const event = (name) =>
  JSON.stringify({ event: name, properties: { time: 1709251200, distinct_id: "u" } });

/** Starts an import whose network fails as it sends its manifest. `mend` lets that arrive. */
async function cutOff(t, store) {
  const [cut, mended] = [Promise.withResolvers(), Promise.withResolvers()];
  let down = false;
  const proxy = http.createServer(async (request, response) => {
    if (down) return response.destroy();
    const { method, headers, url } = request;
    const body = await buffer(request);
    if (method === "PUT" && url.endsWith(".manifest")) {
      down = true;
      cut.resolve();
      await mended.promise;
      down = false;
    }
    const onward = http.request(process.env.AWS_ENDPOINT_URL + url, { method, headers }).end(body);
    const [answer] = await once(onward, "response");
    answer.pipe(response.writeHead(answer.statusCode, answer.headers));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close());
  const env = { AWS_ENDPOINT_URL: `http://127.0.0.1:${proxy.address().port}` };
  const writer = start(["import", ...store, "-"], { input: event("lost"), env });
  await cut.promise;
  return { ...writer, mend: mended.resolve };
}

async function requireEvents(store, names) {
  const { stdout } = await succeed(["run", ...store, "-e", script("Events().map((e) => e.name)")]);
  assert.deepEqual(JSON.parse(stdout).sort(), names);
  await succeed(["verify", ...store]);
}

describe("another writer takes over", { concurrency: true }, () => {
  test("from one that was killed", async (t) => {
    const store = ["--store", "s3://quern/killed"];
    await succeed(["import", ...store, "-"], { input: event("first") });
    (await cutOff(t, store)).child.kill("SIGKILL");
    await succeed(["import", ...store, "-"], { input: event("last") });
    await requireEvents(store, ["first", "last"]);
  });

  test("from one whose write arrives afterwards", async (t) => {
    const store = ["--store", "s3://quern/late"];
    const late = await cutOff(t, store);
    await succeed(["import", ...store, "-"], { input: event("last") });
    late.mend();
    const { status, stderr } = await late.done;
    assert.equal(status, 1);
    assert.match(stderr, /lost the lock/);
    await requireEvents(store, ["last"]);
  });
});
