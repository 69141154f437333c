// Runs the MapReduce examples as their README says to.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { newFolder, quern } from "./harness.js";

const cwd = path.join(import.meta.dirname, "../..");

async function run(name, ...flags) {
  const { status, stdout, stderr } = await quern(["run", `examples/mapreduce/${name}.js`, ...flags], { cwd });
  assert.equal(status, 0, stderr);
  return stdout;
}

const valuesOf = async (name) =>
  Object.fromEntries(JSON.parse(await run(name)).map(({ key, value }) => [key, value]));

test("handsets: one spreadsheet, or a file for each reducer", async () => {
  const survey = fs.readFileSync(path.join(cwd, "examples/mapreduce/building.jsonl"), "utf8");
  assert.equal(survey.match(/"floor"/g).length, 102);
  const sheet = (...platforms) =>
    "key,value\n" + platforms.map((name) => `${name},${survey.split(`"${name}"`).length - 1}\n`).join("");
  const out = newFolder();
  const read = (name) => fs.readFileSync(path.join(out, name), "utf8");

  await run("handsets", "-o", path.join(out, "handsets.csv"));
  const all = sheet("Android", "BlackBerry", "Symbian", "Windows Phone", "iOS", "webOS");
  assert.equal(read("handsets.csv"), all);

  await run("handsets", "-o", out + "/", "--format", "csv");
  assert.deepEqual(
    [0, 1, 2].map((part) => read(`part-0000${part}.csv`)),
    [sheet("Android", "Symbian"), sheet("BlackBerry", "webOS"), sheet("Windows Phone", "iOS")],
  );
});

test("word count", async () => {
  const { the, stone, flour, eye } = await valuesOf("word_count");
  assert.deepEqual([the, stone, flour, eye], [10, 5, 2, 1]);
});

test("inverted index", async () => {
  const { stone, rests } = await valuesOf("inverted_index");
  const files = (...names) => names.map((name) => `examples/mapreduce/texts/${name}.txt`);
  assert.deepEqual([stone, rests], [files("mill", "quern"), files("bread", "quern")]);
});

test("custom reader", async () => {
  assert.deepEqual(await valuesOf("custom_reader"), { heating: 2.5, lifts: 4.5, windows: 8 });
});

test("two steps", async () => {
  const { the, turns } = await valuesOf("two_steps");
  assert.deepEqual([the, turns], [{ next: "stone", count: 3 }, { next: "the", count: 2 }]);
});
