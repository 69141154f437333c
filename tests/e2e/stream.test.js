// `quern stream`, with the system's own sort as the oracle for order.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { alive, newFolder, quern, script, start, until, workersOf } from "./harness.js";
import { serve } from "./server.js";

const SUM = `awk -F'\t' '$1 != k && NR > 1 { print k "\t" n; n = 0 } { k = $1; n += $2 }
  END { if (NR) print k "\t" n }'`;
const WORDS = `awk '{ for (i = 1; i <= NF; i++) print $i "\t1" }'`;

function folderOf(files) {
  const cwd = newFolder();
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(cwd, name), text);
  return cwd;
}

async function stream(cwd, ...args) {
  const { status, stdout, stderr } = await quern(["stream", ...args], { cwd });
  assert.equal(status, 0, stderr);
  return stdout;
}

const shell = async (cwd, command) =>
  (await start(["-c", command], { program: "sh", cwd, env: { LC_ALL: "C" } }).done).stdout;

let seed = 1;
const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const lines = (count, make) => Array.from({ length: count }, () => make() + "\n").join("");
const word = () => "a-long-shared-prefix".slice(0, below(20)) + below(300);
const TEXT = lines(20_000, () => `${word()} ${word()}`);

test("word count equals the pipeline, however the job is divided", async () => {
  const cwd = folderOf({ "a.txt": TEXT, "b.gz": gzipSync(TEXT) });
  const expected = await shell(cwd, `cat a.txt a.txt | ${WORDS} | sort | ${SUM}`);
  const job = ["a.txt", "b.gz", "--mapper", WORDS, "--reducer", SUM];
  assert.equal(await stream(cwd, ...job), expected);
  const divided = ["--combiner", SUM, "--split-size", "100K", "--workers", "3"];
  assert.equal(await stream(cwd, ...job, ...divided), expected);

  await stream(cwd, ...job, "--partitions", "3", "-o", "out");
  const parts = ["_SUCCESS", "part-00000", "part-00001", "part-00002"];
  assert.deepEqual(fs.readdirSync(path.join(cwd, "out")).sort(), parts);
  assert.equal(await shell(cwd, "sort -m out/part-*"), expected);
  assert.equal(await stream(cwd, "out"), expected);
});

test("fields order lines as they do for sort", async () => {
  const number = () =>
    ["", "-", "0", "-0"][below(4)] + below(30) + ["", ".5", ".50", "x"][below(4)];
  const cwd = folderOf({ in: lines(3000, () => `k${below(9)},${number()},${word()}`) });
  for (const keys of ["-k2,2nr", "-k1,1r -k2,2n", "-k3.3,3.6 -k2,2", "-r -k3 -k2,2n"]) {
    const flags = ["--separator", ",", "--key-fields", "3", "--split-size", "20K"];
    const expected = await shell(cwd, `sort in | sort -s -t, ${keys}`);
    assert.equal(await stream(cwd, "in", ...flags, "--sort-by", keys), expected, keys);
  }
});

test("a partition has all the lines of its fields, and a reducer even if it is empty", async () => {
  const cwd = folderOf({ in: "a.2.x\nb.1.y\na.1.z\n" });
  const flags = ["--separator", ".", "--key-fields", "2", "--partition-by", "-k1,1"];
  const output = await stream(cwd, "in", ...flags, "--partitions", "9", "--reducer", "xargs echo");
  const parts = output.split("\n").slice(0, -1);
  assert.equal(parts.length, 9);
  assert.equal(parts.filter((part) => part.includes("a.1.z a.2.x")).length, 1);
});

test("lines are bytes, and only their ends are made plain", async () => {
  const input = Buffer.from("\xEF\xBB\xBFb\xFF\r\n\na\0\t2\na\t1\nc\rd", "latin1");
  const cwd = folderOf({ in: input });
  await stream(cwd, "in", "--mapper", "cat", "--reducer", "cat", "-o", "out");
  const output = fs.readFileSync(path.join(cwd, "out/part-00000"), "latin1");
  assert.equal(output, "\na\t1\na\0\t2\nb\xFF\nc\rd\n");
});

test("a job that only maps keeps its order, and tells the mapper its file", async () => {
  const cwd = folderOf({ one: "z\na\n", two: "m\n" });
  const mapper = 'sed "s/^/$mapreduce_map_input_file$MARK/"';
  const job = ["one", "two", "--mapper", mapper, "--partitions", "0", "--env", "MARK=:"];
  assert.equal(await stream(cwd, ...job), "one:z\none:a\ntwo:m\n");
  await stream(cwd, ...job, "--split-size", "1K", "-o", "out");
  assert.equal(await shell(cwd, "cat out/part-00001 out/part-00000"), "two:m\none:z\none:a\n");
});

test("standard input, and commands that stop reading", async () => {
  const args = ["stream", "-", "--mapper", "yes | head -n 2", "--reducer", "head -n 1"];
  const { status, stdout, stderr } = await quern(args, { input: TEXT.repeat(3) });
  assert.deepEqual([status, stdout, stderr], [0, "y\n", ""]);
});

test("a failed attempt is run again, and counts for nothing", async () => {
  const cwd = folderOf({ in: "a\n" });
  const report = "printf 'reporter:counter:g,n,5\\nreporter:status:busy\\nhello\\n' >&2";
  const mapper = `cat; ${report}; [ -e tried ] || { touch tried; exit 3; }`;
  const { stdout, stderr } = await quern(["stream", "in", "--mapper", mapper], { cwd });
  assert.equal(stdout, "a\n");
  assert.equal(stderr, "Status of the mapper of in: busy\nhello\nCounters:\n  g.n: 5\n");
});

test("a command that keeps failing gives its status and last words, and no output", async () => {
  const cwd = folderOf({ in: "a\n" });
  const args = ["stream", "in", "--reducer", "cat; seq 100 >&2; exit 7", "-o", "out"];
  const { status, stderr } = await quern(args, { cwd });
  assert.equal(status, 1);
  assert.match(stderr, /^quern: the reducer of partition 0 exited with status 7: cat; seq/);
  assert.match(stderr, /standard error:\n81\n[^]*\n100\n$/);
  assert.deepEqual(fs.readdirSync(cwd), ["in"]);
});

for (const [victim, signal] of [["quern", "SIGINT"], ["quern", "SIGKILL"], ["worker", "SIGKILL"]]) {
  test(`no command outlives ${signal} to the ${victim}`, async () => {
    const cwd = folderOf({ in: "a\n" });
    const mapper = "[ -e pid ] && exec cat; sleep 60 & echo $! > new; mv new pid; wait";
    const { child, done } = start(["stream", "in", "--mapper", mapper, "--workers", "1"], { cwd });
    const file = path.join(cwd, "pid");
    const pid = await until(() => fs.existsSync(file) && Number(fs.readFileSync(file)));
    process.kill(victim === "worker" ? workersOf(child)[0] : child.pid, signal);
    await until(() => !alive(pid));
    assert.equal((await done).stdout, victim === "worker" ? "a\n" : "");
  });
}

test("a script gets keys and values, but not over HTTP", async () => {
  const cwd = folderOf({ in: "b a b\n" });
  const options = { mapper: `touch ${cwd}/ran; ${WORDS}`, reducer: SUM };
  const job = script(`quern.stream("${cwd}/in", ${JSON.stringify(options)})`);
  const server = await serve(undefined, "--allow-files", cwd);
  assert.match((await server.jql(job)).text, /a server does not allow/);
  assert.deepEqual(fs.readdirSync(cwd), ["in"]);
  const { stdout } = await quern(["run", "-e", job], { cwd });
  assert.equal(stdout, '[{"key":"a","value":"1"},{"key":"b","value":"2"}]\n');
});

test("bad usage", async () => {
  const cwd = folderOf({ in: "a\n" });
  for (const flags of [["--sort-by", "-k0"], ["--partitions", "0", "--reducer", "cat"]]) {
    assert.equal((await quern(["stream", "in", ...flags], { cwd })).status, 2);
  }
});
