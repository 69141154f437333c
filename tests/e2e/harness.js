// Runs the built program as a user would.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

export const PROGRAM = process.env.QUERN_PROGRAM ?? path.join(import.meta.dirname, "../../build/bin/quern");
const root = fs.mkdtempSync(path.join(os.tmpdir(), "quern-e2e-"));
const running = new Set();
const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => /^PATH$|SAN_OPTIONS$/.test(name)));

after(() => {
  for (const child of running) child.kill("SIGKILL");
  fs.rmSync(root, { recursive: true, maxRetries: 3 });
});

/** The options of a test whose workers have less memory than a sanitizer itself takes. */
export const TIGHT_MEMORY = { skip: "ASAN_OPTIONS" in inherited && "sanitizers need more memory" };

export const newFolder = () => fs.mkdtempSync(path.join(root, "t"));

/** A script whose main() returns `expression`. */
export const script = (expression) => `function main() { return ${expression}; }`;

/** Starts a program. `done` resolves to how it ended and all that it printed. */
export function start(args, { program = PROGRAM, input = "", env = {}, cwd = root } = {}) {
  const child = spawn(program, args, { cwd, env: { ...inherited, ...env } });
  const printed = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => (printed[name] += text));
  }
  if (input !== null) child.stdin.on("error", () => {}).end(input);
  running.add(child);
  const done = once(child, "close").then(([status, signal]) => {
    running.delete(child);
    return { status, signal, ...printed };
  });
  return { child, printed, done };
}

export const quern = (args, options) => start(args, options).done;

/** Waits until `probe` gives something truthy, and returns that. */
export async function until(probe) {
  for (const end = Date.now() + 20_000; Date.now() < end; await sleep(2)) {
    const value = await probe();
    if (value) return value;
  }
  assert.fail(`timed out waiting for ${probe}`);
}

function processFields(pid) {
  try {
    return fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  } catch {
    return ["Z"];
  }
}

export const alive = (pid) => processFields(pid)[0] !== "Z";

/** The live worker processes that `child` started. */
export function workersOf(child) {
  const pids = fs.readdirSync("/proc").map(Number).filter(Boolean);
  return pids.filter((pid) => Number(processFields(pid)[1]) === child.pid && alive(pid));
}

/** Those that have used far more time than starting takes, and so are running a script. */
export function busyWorkersOf(child) {
  return workersOf(child).filter((pid) => Number(processFields(pid)[11]) >= 10);
}

/** An export in which event i is a "buy" by user i % 10, at second i of 2024-03-01, with n = i. */
export function writeExport(count) {
  const file = path.join(newFolder(), "events.jsonl");
  const lines = Array.from({ length: count }, (_, n) => {
    const properties = { time: 1709251200 + n, distinct_id: `u${n % 10}`, n };
    return JSON.stringify({ event: "buy", properties }) + "\n";
  });
  fs.writeFileSync(file, lines.join(""));
  return file;
}

export async function newStore(count) {
  const store = path.join(newFolder(), "store");
  const { status, stderr } = await quern(["import", "--store", store, writeExport(count)]);
  assert.equal(status, 0, stderr);
  return store;
}
