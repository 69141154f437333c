// What query files cannot reach: binary inputs, folders, outputs and the server's limits.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";
import { clearInterval, setInterval } from "node:timers";
import zlib from "node:zlib";

import { newFolder, PROGRAM, quern, script, start } from "./harness.js";
import { serve } from "./server.js";

const SAMPLES = path.join(import.meta.dirname, "../samples");

function folderWith(files) {
  const folder = newFolder();
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
  return folder;
}

const run = (cwd, expression, ...flags) => quern(["run", "-e", script(expression), ...flags], { cwd });
const read = (...parts) => fs.readFileSync(path.join(...parts), "utf8");

async function result(cwd, expression, ...flags) {
  const { status, stdout, stderr } = await run(cwd, expression, ...flags);
  assert.equal(status, 0, stderr);
  return stdout && JSON.parse(stdout);
}

test("a folder of plain, compressed and UTF-16 files reads as one table", async () => {
  const cwd = folderWith({
    "in/a.csv": "n,word\r\n1,één\r\n",
    "in/deep/b.csv.gz": zlib.gzipSync("word;n\ntwee;2,5\n"),
    "in/deep/c.csv.zst": zlib.zstdCompressSync("n,extra\n3,x\n"),
    "in/e.tsv": Buffer.from("\ufeffn\tword\n4\tvier\n", "utf16le"),
    "in/_SUCCESS": "n\n9\n",
    "in/.hidden.csv": "n\n9\n",
  });
  assert.deepEqual(await result(cwd, 'quern.files("in")'), [
    { n: 1, word: "één" },
    { n: 2.5, word: "twee" },
    { n: 3, extra: "x" },
    { n: 4, word: "vier" },
  ]);
  const opened = 'quern.files("**/a.csv").map(() => [...quern.open("in/deep/b.csv.gz")])';
  assert.deepEqual(await result(cwd, opened), [["word;n", "twee;2,5"]]);
});

test("a compressed file that is cut short is an error", async () => {
  const whole = zlib.gzipSync(Array.from({ length: 5000 }, (_, n) => `${n}\n`).join(""));
  const cwd = folderWith({ "a.gz": whole.subarray(0, whole.length / 2) });
  const { status, stderr } = await run(cwd, 'quern.files("a.gz")');
  assert.equal(status, 1);
  assert.match(stderr, /a\.gz.*cut short/);
});

test("a gzip file's members are joined, and its checksum is checked", async () => {
  const stored = (text) => zlib.gzipSync(text, { level: 0 });
  const good = Buffer.concat([stored("user,event,time\n"), stored("a,buy,100\n"), Buffer.alloc(9)]);
  const bad = Buffer.from(good);
  bad.write("9", bad.indexOf("100"));
  const cwd = folderWith({ "good.csv.gz": good, "twice.csv.gz": stored(good), "bad.csv.gz": bad });
  assert.deepEqual(await result(cwd, 'quern.files(["good*", "twice*"]).map("time")'), [100, 100]);
  const reads = [run(cwd, 'quern.files("bad*")'), quern(["import", "bad.csv.gz"], { cwd })];
  for (const { status, stderr } of await Promise.all(reads)) {
    assert.equal(status, 1);
    assert.match(stderr, /bad\.csv\.gz.*damaged/);
  }
});

test("a tar archive is read as its files", async () => {
  const cwd = folderWith({ "logs/a.log": "one\ntwo\n", "logs/b.log.gz": zlib.gzipSync("three\n") });
  const members = ["logs/a.log", "logs/b.log.gz"];
  execFileSync("tar", ["-cf", "logs.tar", ...members], { cwd });
  fs.writeFileSync(path.join(cwd, "logs.tgz"), zlib.gzipSync(fs.readFileSync(path.join(cwd, "logs.tar"))));
  for (const name of ["logs.tar", "logs.tgz"]) {
    assert.deepEqual(await result(cwd, `quern.files("${name}")`), ["one", "two", "three"]);
  }
});

test("SQLite tables are split by key, and views are read too", async () => {
  const cwd = newFolder();
  const database = new DatabaseSync(path.join(cwd, "shop.db"));
  database.exec(`
    CREATE TABLE "big ""one" (n INTEGER, pad TEXT);
    WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 9000)
      INSERT INTO "big ""one" SELECT n, printf('%1000d', n) FROM c;
    CREATE TABLE kinds (id PRIMARY KEY, value) WITHOUT ROWID;
    INSERT INTO kinds VALUES (3, NULL), (1, 9007199254740993), (2, x'00ff'), (4, 0.5);
    CREATE VIEW few AS SELECT n FROM "big ""one" WHERE n < 3;`);
  database.close();
  const total = `quern.sqlite("shop.db", 'big "one').reduce(mixpanel.reducer.sum("n"))`;
  assert.deepEqual(await result(cwd, total, "--stats", "stats.json"), [(9000 * 9001) / 2]);
  assert.ok(JSON.parse(read(cwd, "stats.json")).stages[0].tasks > 1);
  assert.deepEqual(await result(cwd, 'quern.sqlite("shop.db", "kinds").map("value")'), [
    "9007199254740993",
    "00ff",
    null,
    0.5,
  ]);
  assert.deepEqual(await result(cwd, 'quern.sqlite("shop.db", "few")'), [{ n: 1 }, { n: 2 }]);
  assert.match((await run(cwd, 'quern.sqlite("shop.db", "x")')).stderr, /no table 'x'.*'kinds'/);
});

// DuckDB wrote the file, from the statement in types.sql.
test("Parquet's types become JavaScript's", async () => {
  assert.deepEqual(await result(SAMPLES, 'quern.files("types.parquet")'), [
    {
      id: "9007199254740993",
      price: 12.34,
      paid: true,
      at: "2024-03-01T09:00:00.123Z",
      day: "1969-12-31T00:00:00.000Z",
      key: "123e4567-e89b-12d3-a456-426614174000",
      user: { name: "é", tags: ["a", null] },
      counts: { 1: 2 },
      extra: { a: [1] },
    },
    Object.fromEntries("id price paid at day key user counts extra".split(" ").map((n) => [n, null])),
  ]);
});

test("a result comes back from Parquet with its types", async () => {
  const cwd = folderWith({ "n.txt": "1\n2\n" });
  const rows = "n => ({n: +n, half: n / 2, odd: n == 1, at: new Date(+n), list: [n], mixed: n == 1 ? 1 : 'b'})";
  await result(cwd, `quern.files("n.txt").map(${rows})`, "-o", "out.parquet");
  assert.deepEqual(await result(cwd, 'quern.files("out.parquet").map(r => ({...r, at: r.at.getTime()}))'), [
    { n: 1, half: 0.5, odd: true, at: 1, list: ["1"], mixed: "1" },
    { n: 2, half: 1, odd: false, at: 2, list: ["2"], mixed: "b" },
  ]);
  fs.truncateSync(path.join(cwd, "out.parquet"), 200);
  assert.match((await run(cwd, 'quern.files("out.parquet")')).stderr, /out\.parquet: .*cut short/);
});

test("a folder gets a file for each partition, and only when the job succeeds", async () => {
  const cwd = folderWith({ "words.txt": "=1+1\nb\nb\n" });
  const count = (partitions) => `quern.files("words.txt").mapReduce({
    map: (word, emit) => emit(word, 1), reduce: mixpanel.reducer.sum(),
    partitions: ${partitions}, partitionBy: (word) => (word == "b" ? 1 : 0)})`;
  const list = (name) => fs.readdirSync(path.join(cwd, name));
  await result(cwd, count(3), "-o", "out/", "--format", "csv");
  assert.deepEqual(
    list("out").map((name) => [name, read(cwd, "out", name)]),
    [
      ["_SUCCESS", ""],
      ["part-00000.csv", "key,value\n'=1+1,1\n"],
      ["part-00001.csv", "key,value\nb,2\n"],
      ["part-00002.csv", "key,value\n"],
    ],
  );

  fs.writeFileSync(path.join(cwd, "out/notes.txt"), "mine");
  const before = list("out");
  for (const target of ["out", "new/", "new.csv"]) {
    const failed = await run(cwd, 'quern.files("words.txt").map(word => word.a.b)', "-o", target);
    assert.equal(failed.status, 1);
  }
  assert.deepEqual([list("."), list("out")], [["out", "words.txt"], before]);

  await result(cwd, count(2), "-o", "out");
  assert.deepEqual(list("out"), ["_SUCCESS", "notes.txt", "part-00000.jsonl", "part-00001.jsonl"]);
});

test("output that does not fit is an error, and leaves nothing", async () => {
  const cwd = folderWith({ "n.txt": Array.from({ length: 9000 }, (_, n) => n * 7919).join("\n") });
  for (const target of ["out.csv", "out.parquet", "out/"]) {
    const limited = ["-c", 'trap "" XFSZ; ulimit -f 8; exec "$@"', "sh", PROGRAM];
    const args = [...limited, "run", "-e", script('quern.files("n.txt")'), "-o", target];
    const { status, stderr } = await quern(args, { cwd, program: "/bin/sh" });
    assert.equal(status, 1);
    assert.match(stderr, /cannot write out.*File too large/);
    assert.deepEqual(fs.readdirSync(cwd), ["n.txt"]);
  }
});

test("over HTTP, what is outside the allowed folder looks as if it did not exist", async () => {
  const root = folderWith({ "open/a.txt": "in\n", "open2/b.txt": "out\n", "shut/b.txt": "out\n" });
  fs.symlinkSync("../shut/b.txt", path.join(root, "open/link.txt"));
  fs.symlinkSync("../shut", path.join(root, "open/folder"));
  const server = await serve(undefined, "--allow-files", path.join(root, "open"));
  for (const pattern of [`${root}/open`, "a.txt", "**/*.txt"]) {
    assert.deepEqual(await server.query(`quern.files("${pattern}")`), ["in"]);
  }
  const paths = ["link.txt", "folder/b.txt", "../shut/b.txt", `${root}/open2/b.txt`, `${root}/*/a.txt`];
  for (const call of ['files("@")', 'sqlite("@", "t")', 'open("@")', 'glob("@")']) {
    const answer = async (name) => {
      const reply = await server.jql(script(`quern.${call.replace("@", () => name)}`));
      return [reply.status, reply.text.match(/no file matches '.*?' in the folders/)?.[0].replace(name, "")];
    };
    const missing = await answer("nothing.txt");
    assert.ok(missing[0] >= 400 && missing[0] < 500 && missing[1], String(missing));
    for (const name of paths) assert.deepEqual(await answer(name), missing);
  }
  await server.stop();

  const closed = await serve();
  assert.match((await closed.jql(script(`quern.files("${root}/open")`))).text, /--allow-files/);
  await closed.stop();
});

test("a script reads standard input, and only if it asks to", async () => {
  const sum = script('quern.files("-", {file: true}).groupBy(["file"], mixpanel.reducer.sum("n"))');
  const { stdout } = await quern(["run", "-e", sum], { input: zlib.gzipSync("k,n\na,1\nb,2\n") });
  assert.deepEqual(JSON.parse(stdout), [{ key: ["<stdin>"], value: 3 }]);
  assert.equal((await quern(["run", "-e", script('quern.from(["-"])')], { input: null })).status, 0);
  assert.match((await quern(["run", "-"], { input: sum })).stderr, /no standard input/);
});

test("a database that changes between its splits ends the query", async () => {
  const cwd = newFolder();
  const database = new DatabaseSync(path.join(cwd, "a.db"));
  database.exec(`PRAGMA journal_mode = WAL; CREATE TABLE t AS
    WITH RECURSIVE s(n) AS (SELECT 1 UNION SELECT n + 1 FROM s WHERE n < 40) SELECT n, zeroblob(1e6) FROM s;
    PRAGMA wal_checkpoint(TRUNCATE); PRAGMA synchronous = OFF`);
  const writing = setInterval(() => database.exec("INSERT INTO t VALUES (0, 0)"), 1);
  const slowly = "row => { for (let i = 0; i < 2e6; i++) Math.random(); return row.n; }";
  const { status, stderr } = await run(cwd, `quern.sqlite("a.db", "t").map(${slowly})`, "--workers", "1");
  clearInterval(writing);
  database.close();
  assert.equal(status, 1);
  assert.match(stderr, /a\.db changed while it was being read/);
});

test("a log that is being appended to is read up to one point", async () => {
  const cwd = folderWith({ "a.log": "x\n".repeat(3e6) });
  const writer = start(["-c", "while :; do echo x; done >> a.log"], { program: "/bin/sh", cwd });
  const rows = await result(cwd, 'quern.files("a.log").groupBy([""], mixpanel.reducer.count())', "--workers", "3");
  writer.child.kill();
  assert.deepEqual(rows.map((row) => row.key), [["x"]]);
  assert.ok(rows[0].value >= 3e6);
});

test("a large compressed table comes out whole and in order, and a cut one fails", async () => {
  const rows = Array.from({ length: 20_000 }, (_, n) => `${n},x${randomBytes(500).toString("hex")}\n`);
  const table = "n,text\n" + rows.join("");
  const packed = zlib.zstdCompressSync(table);
  const cwd = folderWith({ "a.csv.zst": packed, "cut.csv.zst": packed.subarray(0, 3e6) });
  await result(cwd, 'quern.files("a.csv.zst")', "-o", "b.parquet");
  await result(cwd, 'quern.files("b.parquet")', "-o", "c.csv");
  assert.ok(read(cwd, "c.csv") === table);
  assert.match((await run(cwd, 'quern.files("cut.csv.zst").map("n")')).stderr, /cut short/);
});
