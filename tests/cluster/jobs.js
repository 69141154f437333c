// One job of each kind, as the arguments for a given place of its input.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { newFolder, script } from "../e2e/harness.js";
import { ROOT, succeed, upload, writeLines } from "./harness.js";

const QUERIES = path.join(ROOT, "bench/queries");
const WRITE_LOG = `import pathlib, sys, bench.shop_log
bench.shop_log.write_export(pathlib.Path(sys.argv[1]), events=1_500_000, seed=7)`;

// Word i of the text is spread so that most keys occur a few times, in far-apart lines.
const word = (i) => `w${(i * 7919) % 400_009}`;
const basket = (i) =>
  [2, 3, 5, 7, 11, 13, 17, 19].map((p) => `${p}.${(i % (p * 97)) % p}`).join(" ");

/** Gives the folder of the inputs, and the URL of their copy. */
export async function makeInputs(key) {
  const folder = newFolder();
  const log = newFolder();
  execFileSync(`${ROOT}/.env/bench/bin/python`, ["-c", WRITE_LOG, log], { cwd: ROOT });
  await succeed(["import", "--store", `${folder}/store`, log]);
  const line = (i) => Array.from({ length: 10 }, (_, j) => word(10 * i + j)).join(" ");
  fs.renameSync(writeLines("words", 200_000, line), `${folder}/words.txt`);
  fs.renameSync(writeLines("baskets", 300_000, basket), `${folder}/baskets.txt`);
  return { folder, url: upload(folder, key) };
}

export const BENCHMARK = Object.fromEntries(
  fs
    .readdirSync(QUERIES)
    .filter((name) => name.endsWith(".js"))
    .map((name) => [name, (at) => ["run", path.join(QUERIES, name), "--store", `${at}/store`]]),
);

export const SHUFFLING = {
  mapReduce: (at) => [
    "run",
    "-e",
    script(`quern.files("${at}/words.txt", {format: "lines"}).mapReduce({
      map: (line, emit) => line.split(" ").forEach((word, place) => emit(word, place)),
      reduce: (word, places) => [...places].join(),
    })`),
  ],
  stream: (at) => [
    ...["stream", `${at}/words.txt`, "--mapper", "tr ' ' '\\n'", "--reducer", "uniq -c"],
    ...["--partitions", "5", "--split-size", "1M"],
  ],
  mine: (at) => ["mine", `${at}/baskets.txt`, "--min-count", "40", "--method", "fpgrowth"],
};
