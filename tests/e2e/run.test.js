import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { newFolder, newStore, quern, script, writeExport } from "./harness.js";

const store = await newStore(20);
const run = (args, options) => quern(["run", "--store", store, ...args], options);
const COUNT = script("Events().reduce(mixpanel.reducer.count())");
const PARITY = script("Events().groupBy([e => e.properties.n % 2], mixpanel.reducer.count())");
const showing = (value) => script(`Events().reduce(mixpanel.reducer.count()).map(() => ${value})`);

test("the script comes from a file, standard input or -e", async () => {
  const file = path.join(newFolder(), "q.js");
  fs.writeFileSync(file, "\ufeff" + COUNT);
  const expected = { status: 0, signal: null, stdout: "[20]\n", stderr: "" };
  assert.deepEqual(await run([file]), expected);
  assert.deepEqual(await run(["-"], { input: COUNT }), expected);
  assert.deepEqual(await quern(["run", "-e", COUNT], { env: { QUERN_STORE: store } }), expected);
});

test("bad usage exits with 2 and names the cause", async () => {
  for (const [args, cause] of [
    [[], /script/],
    [["missing.js"], /missing\.js/],
    [["-e", COUNT, "--nonsense"], /--nonsense/],
    [["-e", COUNT, "--format", "xml"], /--format: 'xml'/],
    [["-e", COUNT, "--workers", "0"], /--workers/],
    [["-e", COUNT, "--memory", "lots"], /--memory: 'lots'/],
    [["-e", COUNT, "--params", "[1]"], /JSON object/],
    [["-e", COUNT, "--param", "x"], /NAME=VALUE/],
    [["-e", COUNT, "--now", "soon"], /--now: 'soon'/],
    [["-e", COUNT, "-o", "out.xlsx"], /\.xlsx/],
  ]) {
    const { status, stdout, stderr } = await run(args);
    assert.deepEqual([status, stdout], [2, ""], stderr);
    assert.match(stderr, cause);
  }
  assert.equal((await quern(["run", "--store", "nowhere", "-e", COUNT])).status, 2);
  assert.equal((await quern(["nonsense"])).status, 2);
});

test("--help and --version", async () => {
  assert.match((await quern(["--version"])).stdout, /^quern \d+\.\d+\.\d+\n$/);
  assert.match((await quern(["run", "--help"])).stdout, /--explain[^]*--data/);
});

test("each format, by flag and by extension", async () => {
  const folder = newFolder();
  for (const [format, extension, expected] of [
    ["json", "json", '[{"key":[0],"value":10},{"key":[1],"value":10}]\n'],
    ["jsonl", "jsonl", '{"key":[0],"value":10}\n{"key":[1],"value":10}\n'],
    ["csv", "CSV", "key.0,value\n0,10\n1,10\n"],
    ["tsv", "tsv", "key.0\tvalue\n0\t10\n1\t10\n"],
    ["table", "txt", "key.0  value\n-----  -----\n    0     10\n    1     10\n(2 rows)\n"],
  ]) {
    assert.equal((await run(["-e", PARITY, "--format", format])).stdout, expected);
    const file = path.join(folder, `out.${extension}`);
    assert.equal((await run(["-e", PARITY, "-o", file])).stdout, "");
    assert.equal(fs.readFileSync(file, "utf8"), expected);
  }
  assert.equal(fs.readdirSync(folder).length, 5);
});

test("a failed query leaves the output file as it was", async () => {
  const cwd = newFolder();
  fs.writeFileSync(path.join(cwd, "out.json"), "old");
  assert.equal((await run(["-e", showing("nothing"), "-o", "out.json"], { cwd })).status, 1);
  assert.deepEqual(fs.readdirSync(cwd), ["out.json"]);
  assert.equal(fs.readFileSync(path.join(cwd, "out.json"), "utf8"), "old");
});

test("params and the clock", async () => {
  const { stdout } = await run([
    ...["-e", showing("[params, new Date()]"), "--now", "2024-03-01 09:30+09:00"],
    ...["--param", "a=2", "--params", '{"a": 1, "b": [true]}', "--param", "day=2024-03-01"],
    ...["--param", "id=12345678901234567890"],
  ]);
  const params = { a: 2, b: [true], day: "2024-03-01", id: "12345678901234567890" };
  assert.deepEqual(JSON.parse(stdout), [[params, "2024-03-01T00:30:00.000Z"]]);
});

test("an error shows the file, the line, the source and the record", async () => {
  const cwd = newFolder();
  const line = "  return Events().map(e => e.properties.n == 7 ? e.no.such : 0);";
  fs.writeFileSync(path.join(cwd, "q.js"), `function main() {\n${line}\n}\n`);
  const { status, stderr } = await run(["q.js"], { cwd });
  assert.equal(status, 1);
  const [summary, source, caret] = stderr.split("\n");
  assert.match(summary, /^quern: q\.js:2:55: TypeError: Cannot read properties of undefined/);
  assert.equal(source, `    2 | ${line}`);
  assert.equal(caret.indexOf("^"), source.indexOf("such"));
  assert.match(stderr, /while processing: .*u7/);
});

test("logs go to standard error, once, and cannot command a terminal", async () => {
  const text = `console.log("top"); ${showing('console.log("\\x1b[2J")')}`;
  const { stdout, stderr } = await run(["-e", text, "--workers", "3"]);
  assert.deepEqual([stdout, stderr], ["[null]\n", "[main] top\n[stage 2, task 1] \\u001b[2J\n"]);
});

test("--explain prints the plan, and --stats the stages", async () => {
  assert.match((await run(["-e", PARITY, "--explain"])).stdout, /groupBy/);
  const file = path.join(newFolder(), "stats.json");
  await run(["-e", PARITY, "--stats", file]);
  const { stages } = JSON.parse(fs.readFileSync(file, "utf8"));
  assert.deepEqual([stages[0].rows_in, stages.at(-1).rows_out], [20, 2]);
});

test("--data queries files through a store that is always removed", async () => {
  const env = { TMPDIR: newFolder() };
  const data = ["--data", writeExport(3), "--timezone", "Asia/Tokyo"];
  const hours = script("Events().map(e => new Date(e.time).getHours())");
  assert.equal((await quern(["run", ...data, "-e", hours], { env })).stdout, "[9,9,9]\n");
  assert.equal((await quern(["run", ...data, "-e", "("], { env })).status, 1);
  assert.deepEqual(fs.readdirSync(env.TMPDIR), []);
});

test("a mistake in the arguments is named once", async () => {
  assert.match((await quern(["rnu"])).stderr, /^quern: there is no command 'rnu'\n/);
  assert.match((await quern(["run", "--formt"])).stderr, /^quern: there is no flag --formt\n/);
  assert.match((await quern(["run", "--now", "soon"])).stderr, /^quern: --now: 'soon' is not/);
});
