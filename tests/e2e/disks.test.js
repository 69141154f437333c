// Disks that are full or read-only.
import { skip } from "./private_mounts.js";

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { newFolder, quern, script, writeExport } from "./harness.js";
import { COUNT, serve } from "./server.js";

const FULL = /No space left on device/;
const events = writeExport(20_000);
const ROWS = script("quern.from(_.range(20000)).map(n => ({n, text: _.range(n, n + 30).map(Math.sin).join()}))");

function newDisk(t, size) {
  const folder = newFolder();
  execFileSync("mount", ["-t", "tmpfs", "-o", `size=${size}`, "none", folder]);
  t.after(() => execFileSync("umount", ["--lazy", folder]));
  return folder;
}

/** Takes all the room but `left` bytes, and returns what gives it back. */
function fill(disk, left = 0) {
  const { bavail, bsize } = fs.statfsSync(disk);
  fs.writeFileSync(path.join(disk, "filler"), Buffer.alloc(bavail * bsize - left));
  return () => fs.rmSync(path.join(disk, "filler"));
}

const contents = (folder) => fs.readdirSync(folder, { recursive: true }).sort();

async function succeeds(args, options) {
  const { status, stdout, stderr } = await quern(args, options);
  assert.equal(status, 0, `${args.join(" ")}: ${stderr}`);
  return stdout;
}

/** The command fails, with the cause and the place. */
async function fails(args, cause, place, options) {
  const { status, stderr } = await quern(args, options);
  assert.equal(status, 1, `${args.join(" ")}: ${stderr}`);
  assert.match(stderr, cause);
  assert.ok(stderr.includes(place), stderr);
}

const count = async (store) => JSON.parse(await succeeds(["run", "--store", store, "-e", COUNT]))[0];
const track = (server, n) =>
  server.send("/import", JSON.stringify({ event: "a", properties: { time: 1.7e9, distinct_id: "u", $insert_id: `${n}` } }));

test("a store on a full disk stays as it was, and goes on when there is room", { skip }, async (t) => {
  const disk = newDisk(t, "4M");
  const store = path.join(disk, "store");
  await succeeds(["import", "--store", store, writeExport(100)]);
  const before = contents(store);
  for (const left of [0, 8192]) {
    const free = fill(disk, left);
    await fails(["import", "--store", store, events], FULL, store);
    await fails(["forget", "--store", store, "u1"], FULL, store);
    assert.deepEqual(contents(store).filter((name) => !name.endsWith(".lock")), before.filter((name) => !name.endsWith(".lock")));
    assert.equal(await count(store), 100);
    free();
  }
  await succeeds(["import", "--store", store, events]);
  await succeeds(["verify", "--store", store]);
  assert.equal(await count(store), 20_000);
});

test("a server on a full disk acknowledges only what it stored, and recovers", { skip }, async (t) => {
  const disk = newDisk(t, "4M");
  const server = await serve(path.join(disk, "store"));
  const free = fill(disk, 8192);
  let stored = 0;
  while ((await track(server, stored)).status === 200) stored++;
  const refused = await track(server, stored);
  assert.equal(refused.status, 500);
  assert.deepEqual((await server.jql(COUNT)).json, [stored]);
  free();
  assert.equal((await track(server, stored)).text, "1");
  assert.match((await server.stop()).stderr, FULL);
  await succeeds(["verify", "--store", server.store]);
  assert.equal(await count(server.store), stored + 1);
});

test("output that does not fit leaves the old output", { skip }, async (t) => {
  const disk = newDisk(t, "64K");
  const jobs = [
    ...["a.json", "a.csv", "a.parquet", "parts/"].map((name) => [name, "run", "-e", ROWS]),
    ["lines/", "stream", events],
    ["a.model", "mine", "-", "--min-count", "1", "--max-size", "2", "--save"],
  ];
  const input = Array.from({ length: 200 }, (_, n) => `item${n}`).join(" ");
  for (const [name, ...args] of jobs) {
    const output = path.join(disk, name);
    const old = name.endsWith("/") ? output + "part-00000" : output;
    fs.mkdirSync(path.dirname(old), { recursive: true });
    fs.writeFileSync(old, "old");
    const before = contents(disk);
    await fails([...args, ...(args.includes("--save") ? [] : ["-o"]), output], FULL, disk, { input });
    assert.deepEqual([contents(disk), fs.readFileSync(old, "utf8")], [before, "old"]);
  }
});

test("every temporary file goes to --temp-dir, and none stays when that is full", { skip }, async (t) => {
  const disk = newDisk(t, "64K");
  const input = fs.readFileSync(events);
  for (const args of [
    ["stream", "-"],
    ["mine", "-"],
    ["run", "-e", COUNT, "--data", events],
    ["run", "-e", ROWS.replace("20000", "60000"), "--format", "csv"],
    ["run", "-e", ROWS.replace("; }", ".sortAsc('text'); }")],
  ]) {
    await fails([...args, "--temp-dir", disk], FULL, disk, { input });
    assert.deepEqual(contents(disk), []);
  }
});

test("a job whose checkpoint fills the disk resumes when there is room", { skip }, async (t) => {
  const disk = newDisk(t, "64M");
  const job = ["run", "-e", ROWS.replace("; }", ".sortAsc('text').reduce(mixpanel.reducer.sum('n')); }"), "--checkpoint", path.join(disk, "job")];
  for (const left of [0, 1 << 20]) {
    const free = fill(disk, left);
    await fails(job, FULL, disk);
    free();
  }
  assert.deepEqual(JSON.parse(await succeeds(job)), [(19_999 * 20_000) / 2]);
});

test("a read-only store is read by everything, and writers say why they cannot", { skip }, async (t) => {
  const store = newDisk(t, "4M");
  await succeeds(["import", "--store", store, writeExport(100)]);
  const writer = await serve(store);
  await track(writer, 0);
  await writer.stop("SIGKILL"); // The event stays in the log.
  execFileSync("mount", ["-o", "remount,ro", store]);

  assert.equal(await count(store), 101);
  for (const command of ["info", "verify", "export"]) await succeeds([command, "--store", store]);
  for (const args of [["import", events], ["forget", "u1"], ["compact"]]) {
    await fails([...args, "--store", store], /Read-only file system/, store);
  }
  const server = await serve(store);
  assert.deepEqual((await server.jql(COUNT)).json, [101]);
  assert.equal((await track(server, 1)).status, 500);
  assert.equal((await server.stop()).status, 0);
});
