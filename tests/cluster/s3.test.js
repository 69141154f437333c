// S3 without Spark.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { newFolder, script, writeExport } from "../e2e/harness.js";
import { keysBelow, s3, start, succeed, upload, writeLines } from "./harness.js";

const COUNT = "mixpanel.reducer.count()";

async function result(expression, flags = [], options = {}) {
  return JSON.parse((await succeed(["run", "-e", script(expression), ...flags], options)).stdout);
}

/** Calls `work` with options that reach S3 through a proxy, and gives the bytes read of each key. */
async function metered(work) {
  const bytes = {};
  const proxy = http.createServer((request, response) => {
    const { method, headers, url } = request;
    const onward = http.request(
      process.env.AWS_ENDPOINT_URL + url,
      { method, headers },
      (answer) => {
        answer.on("data", (chunk) => (bytes[url] = (bytes[url] ?? 0) + chunk.length));
        answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      },
    );
    request.pipe(onward);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  await work({ env: { AWS_ENDPOINT_URL: `http://127.0.0.1:${proxy.address().port}` } }).finally(
    () => proxy.close(),
  );
  return bytes;
}

const total = (bytes) => Object.values(bytes).reduce((a, b) => a + b, 0);

test("a store on S3 takes imports, compaction and erasure", async () => {
  const store = ["--store", "s3://quern/whole"];
  await succeed(["import", ...store, upload(writeExport(1000), "exports/a.jsonl")]);
  const later = JSON.stringify({
    event: "return",
    properties: { time: 1709337600, distinct_id: "u1" },
  });
  await succeed(["import", ...store, "-"], { input: later });
  const byName = `Events().groupBy(["name"], ${COUNT}).map((group) => group.value)`;
  assert.deepEqual(await result(byName, store), [1000, 1]);
  await succeed(["compact", ...store]);
  assert.deepEqual(await result(byName, store), [1000, 1]);
  await succeed(["forget", "u1", ...store]);
  assert.deepEqual(await result(byName, store), [900]);
  await succeed(["verify", ...store]);
  assert.equal(keysBelow("whole/").filter((key) => /\.(manifest|lease)$/.test(key)).length, 1);
});

test("imports into one store at once all count", async () => {
  const store = ["--store", "s3://quern/busy"];
  const event = (i) =>
    JSON.stringify({ event: `e${i}`, properties: { time: 1709251200, distinct_id: "u" } });
  await Promise.all(
    [0, 1, 2, 3].map((i) => succeed(["import", ...store, "-"], { input: event(i) })),
  );
  assert.deepEqual((await result("Events().map((e) => e.name)", store)).sort(), [
    "e0",
    "e1",
    "e2",
    "e3",
  ]);
});

test("workers fetch only the months and columns that they read, and share them", async () => {
  const store = `${newFolder()}/store`;
  // Each property takes 8 bytes an event. The events fall in equal parts into March and April.
  const event = (i) => {
    const properties = { time: 1709251200 + (i % 2) * 2678400 + i, distinct_id: `u${i % 100}` };
    for (const [k, name] of [..."abcdefgh"].entries()) properties[name] = Math.sqrt(i + k);
    return JSON.stringify({ event: "e", properties });
  };
  await succeed(["import", "--store", store, writeLines("wide.jsonl", 400_000, event)]);
  const flags = ["--store", upload(store, "wide"), "--workers", "3"];
  const query = `Events({from_date: "2024-03-01", to_date: "2024-03-31"}).reduce(mixpanel.reducer.max("properties.c"))`;
  const bytes = await metered(async (options) => {
    assert.deepEqual(await result(query, flags, options), [Math.sqrt(400_000)]);
  });
  const column = 200_000 * 8;
  assert.ok(total(bytes) > column && total(bytes) < 1.6 * column, JSON.stringify(bytes));
});

test("files are found by pattern, split, and unpacked", async () => {
  const large = writeLines("a.csv", 700_001, (i) => (i === 0 ? "n,text" : `${i},"x\ny"`));
  upload(large, "logs/2024/a b+c.csv".replaceAll(" ", "%20").replaceAll("+", "%2B"));
  const packed = `${newFolder()}/b.csv.gz`;
  fs.writeFileSync(packed, gzipSync("n,text\n5,z\n"));
  upload(packed, "logs/2025/01/b.csv.gz");
  upload(packed, "logs/2025/_temporary/c.csv.gz");
  const sum = (pattern) =>
    result(`quern.files("s3://quern/${pattern}").reduce(mixpanel.reducer.sum("n"))`);
  const all = (700_000 * 700_001) / 2 + 5;
  assert.deepEqual(await sum("logs"), [all]);
  assert.deepEqual(await sum("logs/**/*.{csv,gz}"), [all]);
  assert.deepEqual(await sum("logs/202[5-9]/*/b.csv.gz"), [5]);
});

test("Parquet is written, and read by column", async () => {
  const rows =
    "quern.from([0]).flatMap(function* () { for (let n = 0; n < 3e5; n++) yield {n: n % 2, x: Math.sqrt(n), y: Math.cbrt(n)}; })";
  await succeed(["run", "-e", script(rows), "-o", "s3://quern/rows.parquet"]);
  const query = `quern.files("s3://quern/rows.parquet").reduce(mixpanel.reducer.sum("n"))`;
  const bytes = await metered(async (options) => {
    assert.deepEqual(await result(query, ["--workers", "1"], options), [150_000]);
  });
  assert.ok(total(bytes) < 2e6, JSON.stringify(bytes)); // x and y each take more.
});

test("files that are named like a store's are told apart", async () => {
  for (const n of [1, 2]) {
    const output = ["--format", "parquet", "-o", `${newFolder()}/rows.parquet`];
    await succeed(["run", "-e", script(`quern.from([{n: ${n}}])`), ...output]);
    upload(output.at(-1), `alike/${n}/rows.data`);
  }
  const rows = `quern.files("s3://quern/alike", {format: "parquet"})`;
  assert.deepEqual(await result(rows), [{ n: 1 }, { n: 2 }]);
});

test("a checkpoint refuses an object that a reader opened and that has changed", async () => {
  const put = (count) => upload(writeLines("in.txt", count, String), "opened.txt");
  const reader = `quern.reader({splits: [0], read: () => quern.open("${put(1)}").lines()})`;
  const failing = script(`${reader}.sortAsc().map(() => missing)`);
  const job = ["run", "-e", failing, "--checkpoint", newFolder()];
  assert.match((await start(job).done).stderr, /missing is not defined/);
  put(2);
  assert.match((await start(job).done).stderr, /the input .*opened\.txt has changed/);
});

test("a folder's parts replace those of an earlier run, and a failed run changes nothing", async () => {
  const input = upload(
    writeLines("keys.txt", 10, (i) => `k${i % 2}`),
    "keys.txt",
  );
  const job = ["stream", input, "-o", "s3://quern/out"];
  await succeed([...job, "--partitions", "3"]);
  upload(
    writeLines("note", 1, () => "mine"),
    "out/note.txt",
  );
  await succeed([...job, "--reducer", "uniq"]);
  assert.equal((await start([...job, "--reducer", "exit 3"]).done).status, 1);
  assert.deepEqual(keysBelow("out/"), ["_SUCCESS", "note.txt", "part-00000"]);
  assert.equal(s3("out/part-00000"), "k0\nk1\n");
});

test("a large object goes up in parts", async () => {
  const input = writeLines("large.txt", 700_000, (i) => String(i).padStart(99));
  await succeed(["stream", input, "--partitions", "0", "-o", "s3://quern/large.txt"]);
  assert.ok(s3("large.txt") === fs.readFileSync(input, "utf8"));
});

test("the bucket's region is found", async () => {
  const file = upload(
    writeLines("one.txt", 1, () => "found"),
    "one.txt",
  );
  const options = { env: { AWS_REGION: "us-west-2" } };
  assert.deepEqual(await result(`quern.files("${file}", {format: "lines"})`, [], options), [
    "found",
  ]);
});

test("errors name the place and the cause, and no credential", async () => {
  for (const [url, env, cause] of [
    ["s3://quern/none/*.csv", {}, /no file matches 's3:\/\/quern\/none\/\*\.csv'/],
    ["s3://no-such-bucket/a.csv", {}, /there is no bucket s3:\/\/no-such-bucket/],
    [
      "s3://quern/a.csv",
      { AWS_SECRET_ACCESS_KEY: "made-up-wrong" },
      /a\.csv: S3 refused.*AWS_ACCESS/,
    ],
  ]) {
    const { status, stderr } = await start(["run", "-e", script(`quern.files("${url}")`)], { env })
      .done;
    assert.equal(status, 1);
    assert.match(stderr, cause);
    assert.doesNotMatch(stderr, /made-up/);
  }
});
