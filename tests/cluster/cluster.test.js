import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { before, test } from "node:test";
import { runPage } from "../e2e/doc_blocks.js";
import { newFolder, script, until } from "../e2e/harness.js";
import { MASTER, keysBelow, nativeWorkers, on, processes, s3, start, succeed } from "./harness.js";
import { BENCHMARK, SHUFFLING, makeInputs } from "./jobs.js";

let inputs;
before(async () => (inputs = await makeInputs("inputs")));

for (const [name, job] of Object.entries({ ...BENCHMARK, ...SHUFFLING })) {
  for (const place of ["folder", "url"]) {
    test(`${name} gives the local result, from a ${place}`, async () => {
      const local = await succeed(job(inputs.folder));
      assert.ok(local.stdout.length > "[]\n".length);
      const { stdout } = await succeed([...job(inputs[place]), ...on(MASTER)]);
      assert.ok(stdout === local.stdout, stdout.slice(0, 500));
    });
  }
}

test("the commands of docs/cluster.md work", (t) => {
  const prelude = String.raw`quern() {
    set -- "${"$"}{@/#s3:\/\/my-bucket/s3://quern/docs}"
    "$PROGRAM" "${"$"}{@/#spark:\/\/master:7077/$QUERN_MASTER}"
  }`;
  return runPage(t, "docs/cluster.md", { suite: "cluster", prelude, env: process.env });
});

const everyEvent = () => [
  ...["run", "--store", `${inputs.folder}/store`, "-e"],
  script("Events().map((e) => ({user: e.distinct_id, time: e.time, price: e.properties.price}))"),
];
// Far less than the result.
const SMALL_DRIVER = "spark.driver.maxResultSize=2m";

test("tasks write a large result to S3, and no credential shows anywhere", async () => {
  const { stdout } = await succeed([...everyEvent(), "--format", "csv"]);
  const log = path.join(newFolder(), "spark.log");
  const flags = [...on(MASTER, SMALL_DRIVER), "--spark-log", log, "--format", "csv"];
  const running = start([...everyEvent(), ...flags, "-o", "s3://quern/large/"]);
  await until(() => nativeWorkers().length > 0);
  const commands = processes().map(({ command }) => command);
  const { status, stderr } = await running.done;
  assert.equal(status, 0, stderr);
  assert.match(fs.readFileSync(log, "utf8"), /Quern: write the result/);
  assert.deepEqual(keysBelow("large/"), ["_SUCCESS", "part-00000.csv"]);
  assert.ok(s3("large/part-00000.csv") === stdout);

  const logs = fs.globSync(`${process.env.SPARK_CONF_DIR}/**/{log,*.log,stdout,stderr}`);
  assert.ok(logs.length > 3);
  const texts = [...commands, stderr, ...[log, ...logs].map((f) => fs.readFileSync(f, "utf8"))];
  assert.ok(!texts.some((text) => text.includes("made-up-")));
});

test("a large result reaches a folder that the executors cannot see", async () => {
  const file = path.join(process.env.SPARK_CONF_DIR, "private/result.json");
  await succeed([...everyEvent(), ...on(MASTER, SMALL_DRIVER), "-o", file]);
  assert.ok(fs.readFileSync(file, "utf8") === (await succeed(everyEvent())).stdout);
  assert.deepEqual(fs.readdirSync(path.dirname(file)), ["result.json"]);
});

test("an input that the executors cannot see is named", async () => {
  const file = path.join(process.env.SPARK_CONF_DIR, "private/baskets.txt");
  fs.writeFileSync(file, "a b\n");
  const { status, stderr } = await start(["mine", file, ...on(MASTER)]).done;
  assert.equal(status, 1);
  assert.match(stderr, /private\/baskets\.txt.*Every executor must see the same/);
});

test("executors read the script's standard input", async () => {
  const query = script(`quern.files("-", {format: "lines"})`);
  const flags = [...on(MASTER), "--temp-dir", newFolder()];
  const { stdout } = await succeed(["run", "-e", query, ...flags], { input: "a\nb\n" });
  assert.deepEqual(JSON.parse(stdout), ["a", "b"]);
});

test("Ctrl-C stops the job, its workers and their commands", async () => {
  const job = ["stream", `${inputs.folder}/words.txt`, "--mapper", "sleep 987"];
  const { child, done } = start([...job, ...on(MASTER)]);
  const busy = () =>
    processes().filter(({ command }) => /^sleep 987|Executor|SparkSubmit/.test(command));
  await until(() => busy().some(({ command }) => command.startsWith("sleep")));
  child.kill("SIGINT");
  assert.equal((await done).signal, "SIGINT");
  await until(() => busy().length + nativeWorkers().length === 0);
});
