// Jobs beyond memory, their temporary files, and checkpoints.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { alive, newFolder, PROGRAM, quern, script, start, TIGHT_MEMORY, until, workersOf } from "./harness.js";

const run = (text, ...flags) => ["run", "--workers", "2", "-e", text, ...flags];

/** `splits` splits, each of the next `size` whole numbers. */
const numbers = (splits, size) => `quern.reader({
  splits: _.range(${splits}),
  *read(split) { for (let i = 0; i < ${size}; i++) yield split * ${size} + i; },
})`;

// About 200 MB of values, half of them under one key.
const LARGE = script(`${numbers(8, 25_000)}.mapReduce({
  map: (n, emit) => { quern.counter("pairs").add(1); emit(n % 2 && n % 1000, {n, text: n + "x".repeat(1000)}); },
  sortValuesBy: value => -value.n,
  reduce(key, values) {
    let count = 0, last = Infinity;
    for (const {n} of values) { if (n >= last) return "out of order"; last = n; count++; }
    return count;
  },
})`);

const spilled = (child, folder) =>
  until(() => child.exitCode !== null || fs.readdirSync(folder).length > 0);

function assertLargeResult({ status, stdout, stderr }) {
  assert.equal(status, 0, stderr);
  const odd = Array.from({ length: 500 }, (_, i) => ({ key: 2 * i + 1, value: 200 }));
  assert.deepEqual(JSON.parse(stdout), [{ key: 0, value: 100_000 }, ...odd]);
  assert.match(stderr, /pairs: 200000\n$/);
}

test("one key's values exceed memory, and a worker is killed on the way", TIGHT_MEMORY, async () => {
  const temporary = newFolder();
  const { child, done } = start(run(LARGE, "--memory", "128M", "--temp-dir", temporary));
  await spilled(child, temporary);
  process.kill(workersOf(child)[0], "SIGKILL");
  assertLargeResult(await done);
  assert.deepEqual(fs.readdirSync(temporary), []);
});

test("a full disk is named, and leaves nothing", TIGHT_MEMORY, async () => {
  const cwd = newFolder();
  const limited = ["-c", 'ulimit -f 1024; exec "$0" "$@"', PROGRAM];
  const args = [...limited, ...run(LARGE, "--memory", "128M", "-o", "out.json")];
  const { status, stderr } = await quern(args, { program: "sh", cwd, env: { TMPDIR: cwd } });
  assert.equal(status, 1);
  assert.match(stderr, /File too large.*room for temporary files.*--temp-dir/);
  assert.deepEqual(fs.readdirSync(cwd), []);
});

test("temporary files go even when the command is killed outright", TIGHT_MEMORY, async () => {
  const temporary = newFolder();
  const { child, done } = start(run(LARGE, "--memory", "128M", "--temp-dir", temporary));
  await spilled(child, temporary);
  const workers = workersOf(child);
  child.kill("SIGKILL");
  await done;
  await until(() => !workers.some(alive));
  assert.deepEqual(fs.readdirSync(temporary), []);
});

test("--max-temp stops a job that would fill the disk", TIGHT_MEMORY, async () => {
  const { status, stderr } = await quern(run(LARGE, "--memory", "128M", "--max-temp", "1M"));
  assert.equal(status, 1);
  assert.match(stderr, /disk limit exceeded.*--max-temp/);
});

test("a checkpoint resumes a killed job, and refuses another", async () => {
  const cwd = newFolder();
  const folder = path.join(cwd, "saved");
  // The clock is frozen, so a split can only be slow by working. The first is the slowest.
  const job = script(`quern.reader({
    splits: _.range(params.splits ?? 6),
    read(split) {
      for (var i = 0, x = 0; i < (split ? 1 : 4e7); i++) x = Math.sqrt(x + i);
      quern.counter("splits").add(1);
      return [{split, now: Date.now(), x}];
    },
  }).reduce([mixpanel.reducer.sum("split"), quern.reducer.unique("now")])`);
  const resume = (text, ...flags) => start(run(text, "--checkpoint", "saved", ...flags), { cwd });
  const tasks = () => fs.readdirSync(folder).filter((name) => name.endsWith(".task"));

  const first = resume(job);
  await until(() => fs.existsSync(folder) && tasks().length >= 3);
  first.child.kill("SIGKILL");
  await first.done;
  fs.truncateSync(path.join(folder, tasks()[0]), 20);
  const intact = tasks().filter((name) => fs.statSync(path.join(folder, name)).size > 20).length;

  for (const [attempt, cause] of [
    [() => resume(job + ";"), /the script has changed/],
    [() => resume(job, "--param", "splits=7"), /the parameters or flags have changed/],
    [() => resume(job, "--now", "2020-01-01"), /--now has changed/],
  ]) {
    const { status, stderr } = await attempt().done;
    assert.equal(status, 1);
    assert.match(stderr, cause);
  }

  const { stdout, stderr } = await resume(job).done;
  assert.deepEqual(JSON.parse(stdout), [[15, 1]]);
  assert.match(stderr, new RegExp(`Resuming from saved: ${intact} tasks are done\n[^]*splits: 6\n`));
  assert.deepEqual(fs.readdirSync(cwd), []);
});

test("a checkpoint refuses changed input, and a folder of other files", async () => {
  const cwd = newFolder();
  fs.writeFileSync(path.join(cwd, "in.txt"), "a\n");
  const failing = script(`quern.files("in.txt", {format: "lines"}).sortAsc().map(() => missing)`);
  const attempt = (folder) => quern(run(failing, "--checkpoint", folder), { cwd });
  assert.match((await attempt("saved")).stderr, /missing is not defined/);
  fs.appendFileSync(path.join(cwd, "in.txt"), "b\n");
  assert.match((await attempt("saved")).stderr, /cannot resume from saved: the input has changed/);
  assert.match((await attempt(".")).stderr, /holds other files/);
});

test("partitions become files, each in key order", async () => {
  const cwd = newFolder();
  const job = script(`${numbers(2, 4)}.mapReduce({
    map: (n, emit) => emit(7 - n, n), reduce: mixpanel.reducer.sum(),
    partitions: 3, partitionBy: key => key < 3 ? 0 : -1,
  }).map(row => row.key)`);
  const { status, stderr } = await quern(run(job, "--format", "jsonl", "-o", "out/"), { cwd });
  assert.equal(status, 0, stderr);
  const parts = fs.readdirSync(path.join(cwd, "out")).filter((name) => name.startsWith("part-"));
  const texts = parts.sort().map((name) => fs.readFileSync(path.join(cwd, "out", name), "utf8"));
  assert.deepEqual(texts, ["0\n1\n2\n", "", "3\n4\n5\n6\n7\n"]);
});

test("a checkpoint refuses a file that a reader opened and that has changed", async () => {
  const cwd = newFolder();
  fs.writeFileSync(path.join(cwd, "in.txt"), "a\n");
  const reader = 'quern.reader({splits: ["in.txt"], read: name => quern.open(name).lines()})';
  const failing = script(`${reader}.sortAsc().map(() => missing)`);
  const attempt = () => quern(run(failing, "--checkpoint", "saved"), { cwd });
  assert.match((await attempt()).stderr, /missing is not defined/);
  fs.appendFileSync(path.join(cwd, "in.txt"), "b\n");
  assert.match((await attempt()).stderr, /the input .*in\.txt has changed/);
});

test("a streaming job resumes without running its mappers again", async () => {
  const cwd = newFolder();
  fs.writeFileSync(path.join(cwd, "in.txt"), "b\na\n");
  const commands = ["--mapper", "echo >> runs; cat", "--reducer", "test -e ready && cat"];
  const attempt = () => quern(["stream", "in.txt", ...commands, "--checkpoint", "saved"], { cwd });
  assert.equal((await attempt()).status, 1);
  fs.writeFileSync(path.join(cwd, "ready"), "");
  assert.equal((await attempt()).stdout, "a\nb\n");
  assert.equal(fs.readFileSync(path.join(cwd, "runs"), "utf8"), "\n");
});

test("a checkpoint refuses a file that the top level read and that has changed", async () => {
  const cwd = newFolder();
  fs.writeFileSync(path.join(cwd, "rate.txt"), "2");
  const failing = `const rate = Number(quern.open("rate.txt").text());
    ${script("quern.from([1]).map(n => n * rate).sortAsc().map(() => missing)")}`;
  const attempt = () => quern(run(failing, "--checkpoint", "saved"), { cwd });
  assert.match((await attempt()).stderr, /missing is not defined/);
  assert.match((await attempt()).stderr, /Resuming from saved/);
  fs.writeFileSync(path.join(cwd, "rate.txt"), "30");
  assert.match((await attempt()).stderr, /cannot resume from saved: the input has changed/);
});
