import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import zlib from "node:zlib";

import { newFolder, quern } from "./harness.js";
import { serve } from "./server.js";

function write(name, content) {
  const file = path.join(newFolder(), name);
  fs.writeFileSync(file, content);
  return file;
}

/** The result of a command that must succeed. `flags` has no spaces within a word. */
async function result(flags, input, ...more) {
  const { status, stdout, stderr } = await quern([...flags.split(" "), ...more], { input });
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

const counted = (sets) => sets.map((set) => `${set.items.join("+")}=${set.count}`);

test("baskets are read as people save them", async () => {
  const clean = 'whole milk,"jam, red"\nwhole milk\n"jam, red",tea,whole milk\n';
  for (const content of [
    clean,
    zlib.gzipSync(clean),
    Buffer.from("\ufeff" + clean, "utf16le"),
    '\ufeffwhole milk, "jam, red" ,\r\n,,\r\nwhole milk,,\r\n\r\n"jam, red",tea,whole milk',
    "whole milk;jam, red\nwhole milk\njam, red;tea;whole milk\n",
    "sep=|\nwhole milk|jam, red\nwhole milk\njam, red|tea|whole milk\n",
    "whole milk\tjam, red\nwhole milk\t\njam, red\ttea\twhole milk\n",
    '"whole milk"  "jam, red" \n"whole milk"\n"jam, red" tea "whole milk"\n',
  ]) {
    const sets = await result("mine --min-count 2", "", write("baskets.csv", content));
    assert.deepEqual(counted(sets), ["whole milk=3", "jam, red=2", "jam, red+whole milk=2"]);
  }
});

test("a file whose baskets have one item is split as the others are", async () => {
  const folder = path.dirname(write("monday.txt", "whole milk,tea\nwhole milk,jam\n"));
  fs.writeFileSync(path.join(folder, "sunday.txt"), "whole milk\n");
  assert.deepEqual(counted(await result("mine --min-count 2", "", folder)), ["whole milk=3"]);
});

test("order lines come in any order, keep their text, and show names", async () => {
  const lines = [
    "Order No.,sku,title",
    '#1,007,"Mug, blue"',
    "#2,,Tea tin",
    "#3,7,Spoon",
    "#1,,Tea tin",
    "#2,007,",
  ];
  const columns = ["--basket", "Order No.", "--item", "sku", "--name", "title"];
  const pairs = await result("mine - --target pairs --min-count 1", lines.join("\n"), ...columns);
  assert.deepEqual(pairs, [
    { items: ["007", "Tea tin"], names: ["Mug, blue", "Tea tin"], count: 2, support: 2 / 3 },
  ]);
});

test("a header in a file of baskets is pointed out", async () => {
  for (const [input, note] of [
    ["Order,SKU\n1,a\n", /give --basket and --item/],
    ["Item 1,Item 2\na,b\n", /If it is a header/],
    ["item1,item2\nitem3\n", /^$/],
  ]) {
    assert.match((await quern(["mine", "-", "--min-count", "1"], { input })).stderr, note);
  }
});

test("a threshold is chosen, and said", async () => {
  const { stdout, stderr } = await quern(["mine", "-"], { input: "a b\na b\na c\n" });
  assert.deepEqual(counted(JSON.parse(stdout)), ["a=3", "b=2", "a+b=2"]);
  assert.match(stderr, /--min-count is 2: 66\.7% of the 3 baskets/);
});

test("an absurd request is refused, but can be counted or limited", async () => {
  const wide = (Array.from({ length: 60 }, (_, i) => i).join(" ") + "\n").repeat(2) + "7\n";
  for (const flags of [[], ["--target", "rules"], ["--method", "combinations"]]) {
    const run = await quern(["mine", "-", "--min-count", "2", ...flags], { input: wide });
    assert.deepEqual([run.status, run.stdout], [1, ""]);
    assert.match(run.stderr, /too many.*--max-size/);
  }
  const count = await quern(["mine", "-", "--min-count", "2", "--count-only"], { input: wide });
  assert.equal(count.stdout, `${2n ** 60n - 1n}\n`);
  const best = await result("mine - --min-count 2 --limit 3", wide);
  assert.deepEqual(best.map((set) => set.count), [3, 2, 2]);
});

test("a model is refused for its rules, though its itemsets are few enough", async () => {
  const input = (Array.from({ length: 26 }, (_, i) => i).join(" ") + "\n").repeat(2);
  const model = path.join(newFolder(), "large.model");
  const run = await quern(["mine", "-", "--min-count", "2", "--save", model], { input });
  assert.match(run.stderr, /more than 20,000,000 rules/);
  assert.deepEqual([run.status, fs.existsSync(model)], [1, false]);
});

test("baskets and order lines may be in another encoding", async () => {
  const latin = (text) => Buffer.from(text, "latin1");
  const orders = latin("order,sku\n1,caf\xe9\n");
  const flags = "mine - --min-count 1 --basket order --item sku";
  const refused = await quern(flags.split(" "), { input: orders });
  assert.match(refused.stderr, /2.*not UTF-8.*--encoding windows-1252/);
  assert.deepEqual(counted(await result(`${flags} --encoding windows-1252`, orders)), ["café=1"]);

  const model = path.join(newFolder(), "cafe.model");
  await quern(["mine", "-", "--min-count", "1", "--save", model], { input: "café milk\n" });
  const asked = "recommend --baskets - --encoding windows-1252 --model";
  const [answer] = await result(asked, latin("caf\xe9\n"), model);
  assert.deepEqual(answer.recommendations[0].because, ["café"]);
});

test("a long result is the same for any number of workers", async () => {
  const input = Array.from({ length: 17 }, (_, i) => `item${i}`).join(" ");
  const list = (workers) => result(`mine - --min-count 1 --workers ${workers}`, input);
  const [one, three] = [counted(await list(1)), counted(await list(3))];
  assert.equal(new Set(one).size, 2 ** 17 - 1);
  assert.equal(one.join(), three.join());
});

test("mistakes name their cause", async () => {
  for (const [flags, input, status, cause] of [
    ["--min-count 0", "", 2, /--min-count: '0'/],
    ["--min-support 5", "", 2, /0\.05 or 5%/],
    ["--min-count 2 --min-support 0.1", "", 2, /not both/],
    ["--basket order", "", 2, /--item/],
    ["--basket order --item code", "order,sku\n1,a\n", 1, /code/],
    ["--min-count 1", 'a,b\n"c,d\n', 1, /2.*quote is not closed/],
    ["--min-count 1", Buffer.from("a\ncaf\xe9\n", "latin1"), 1, /2.*--encoding/],
  ]) {
    const run = await quern(["mine", "-", ...flags.split(" ")], { input });
    assert.deepEqual([run.status, run.stdout], [status, ""], run.stderr);
    assert.match(run.stderr, cause);
  }
});

test("a saved model recommends, on the command line and over HTTP", async () => {
  const model = path.join(newFolder(), "shop.model");
  const input = "a b\n".repeat(6) + "a c d\n".repeat(2) + "c\n".repeat(3) + "d\n" + "e\n".repeat(4);
  const flags = ["--min-count", "2", "--min-confidence", "0.7", "--save", model];
  assert.equal((await quern(["mine", "-", ...flags], { input })).status, 0);
  const expected = [
    { item: "d", reason: "rule", because: ["a", "c"], count: 2, confidence: 1, lift: 16 / 3 },
    { item: "e", reason: "popular", because: [], count: 4, confidence: 0.25, lift: 1 },
  ];
  assert.deepEqual(await result("recommend a b c unknown --model", "", model), expected);
  const each = await result("recommend --top 1 --baskets - --model", "c b a\nb\n", model);
  assert.deepEqual(each.map((line) => line.recommendations[0].item), ["d", "a"]);

  const server = await serve(undefined, "--model", model);
  assert.deepEqual((await server.send("/api/recommend?items=a,b,c")).json, expected);
  const body = JSON.stringify({ items: ["a", "b", "c"], top: 1 });
  assert.deepEqual((await server.send("/api/recommend", body)).json, [expected[0]]);
  assert.equal((await server.send("/api/recommend?items=a", undefined, {})).status, 401);
  await server.stop();

  const text = fs.readFileSync(model, "utf8");
  for (const [content, cause] of [
    [text.replace('"version":1', '"version":2'), /version 2/],
    [text.replace(/.*\n$/, ""), /damaged: it has/],
    [text + "[1,1,99,0]\n", /damaged: this line/],
    ["a b\n", /not a model/],
  ]) {
    const run = await quern(["recommend", "--model", write("bad.model", content), "a"]);
    assert.equal(run.status, 1);
    assert.match(run.stderr, cause);
  }
});

test("a hold-out tests on the latest baskets", async () => {
  // Only "p" is popular, and "a" and "b" always come together. The days come first.
  const lines = ["order,sku,day", "9,a,13/02/2024", "9,b,13/02/2024"];
  lines.push("8,x,03/02/2024", "8,y,03/02/2024");
  for (let order = 0; order < 8; order++) {
    for (const sku of order < 3 ? "ab" : "p") lines.push(`${order},${sku},${order + 4}/01/2024`);
  }
  const flags = "mine - --basket order --item sku --time day --holdout 0.2 --top 1 --min-count 2";
  assert.deepEqual(await result(flags, lines.join("\n")), [
    { recommender: "rules", top: 1, baskets: 2, hits: 1, hit_rate: 0.5, coverage: 2 / 3 },
    { recommender: "popularity", top: 1, baskets: 2, hits: 0, hit_rate: 0, coverage: 1 / 3 },
  ]);
});

test("a bad order line can be left out, and a basket can name its items", async () => {
  const model = path.join(newFolder(), "shop.model");
  const input = "order,sku,title\n1,7,Tea\n1,8,Mug\n2,7,Tea\n2,8,Mug\n3,9,Jam\nTotal: 3\n";
  const mine = ["mine", "-", "--basket", "order", "--item", "sku", "--name", "title", "--save", model];
  assert.match((await quern(mine, { input })).stderr, /line 7: .*\n.* add --skip-bad-rows/);
  assert.equal((await quern([...mine, "--skip-bad-rows"], { input })).status, 0);
  const [best] = await result("recommend Tea --model", "", model);
  assert.deepEqual([best.name, best.because], ["Mug", ["7"]]);
});
