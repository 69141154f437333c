// Workers are frozen as a stage begins, so that each fault comes while a task of it is running.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { before, test } from "node:test";
import { newFolder, until } from "../e2e/harness.js";
import { MASTER, nativeWorkers, on, processes, start, succeed } from "./harness.js";
import { BENCHMARK, SHUFFLING, makeInputs } from "./jobs.js";

let inputs;
before(async () => (inputs = await makeInputs("faulty")));

const RETRIED = /Lost executor[^]*Starting task \d+\.1 /;

const signal = (name) => (target) => process.kill(target.pid, name);
const parentOf = (child) => processes().find(({ pid }) => pid === child.parent);

/** Runs the job with `fault` done to a worker that has a task of `stage`. Gives Spark's log. */
async function survive(job, stage, fault, ...settings) {
  const file = path.join(newFolder(), "spark.log");
  fs.writeFileSync(file, "");
  const log = () => fs.readFileSync(file, "utf8");
  const flags = [
    ...on(
      MASTER,
      "spark.scheduler.minRegisteredResourcesRatio=1",
      "spark.cores.max=2",
      ...settings,
    ),
  ];
  const { done } = start([...job(inputs.url), ...flags, "--spark-log", file]);
  await until(() => nativeWorkers().length === 2);
  const workers = nativeWorkers();
  await until(() => log().includes(`Quern: stage ${stage}`));
  workers.forEach(signal("SIGSTOP"));
  const task = new RegExp(
    `Quern: stage ${stage}[^]*Submitting ResultStage[^]*?Starting task.*executor (\\d+)`,
  );
  const [, executor] = await until(() => task.exec(log()));
  const victim = workers.find((w) => parentOf(w).command.includes(`--executor-id ${executor} `));
  workers.filter((worker) => worker !== victim).forEach(signal("SIGCONT"));
  await fault(victim);

  const { status, stdout, stderr } = await done;
  assert.equal(status, 0, stderr);
  assert.ok(stdout === (await succeed(job(inputs.folder))).stdout);
  await until(() => nativeWorkers().length === 0);
  return log().replaceAll(/^(?!.*(Lost |Starting task|specula|Killing attempt)).*\n/gm, "");
}

function killExecutor(worker) {
  signal("SIGKILL")(parentOf(worker));
  signal("SIGCONT")(worker);
}

for (const [name, job] of Object.entries({ retention: BENCHMARK["retention.js"], ...SHUFFLING })) {
  for (const [phase, stage] of Object.entries({ map: 1, reduce: 2 })) {
    test(`${name} survives the kill of an executor in the ${phase}`, async () => {
      assert.match(await survive(job, stage, killExecutor), RETRIED);
    });
  }

  test(`${name} survives the loss of a Spark worker`, async () => {
    let host;
    const log = await survive(job, 2, (worker) => {
      const sparkWorker = parentOf(parentOf(worker));
      [, host] = /--host (\S+)/.exec(sparkWorker.command);
      const [, disk] = /--work-dir (\S+)/.exec(sparkWorker.command);
      signal("SIGKILL")(sparkWorker);
      killExecutor(worker);
      fs.rmSync(disk, { recursive: true, force: true, maxRetries: 5 });
    }).finally(() =>
      execFileSync(`${import.meta.dirname}/start-worker`, [host], { stdio: "ignore" }),
    );
    assert.match(log, RETRIED);
  });

  test(`${name} gets past a straggler by speculation`, async () => {
    const settings = ["spark.speculation=true", "spark.speculation.quantile=0.5"];
    const log = await survive(job, 1, () => {}, ...settings);
    assert.match(log, /as speculatable[^]*Killing attempt 0/);
  });
}

test("a job survives the kill of a native worker", async () => {
  const once = path.join(newFolder(), "once");
  const reducer = `if mkdir ${once} 2>/dev/null; then kill -KILL $PPID; fi; wc -l`;
  const job = ["stream", `${inputs.url}/words.txt`, "--reducer", reducer];
  assert.equal((await succeed([...job, ...on(MASTER)])).stdout.trim(), "200000");
  assert.ok(fs.existsSync(once));
});
