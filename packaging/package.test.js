// Installs Quern in each of its three ways, and uses it where the checkout cannot be seen.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { blocksOf, PAGES, runPage } from "../tests/e2e/doc_blocks.js";
import { newFolder, quern, script, start, writeExport } from "../tests/e2e/harness.js";
import { connect, SECRET } from "../tests/e2e/server.js";
import { ENVIRONMENT, ROOT } from "./environment.js";

const { version } = (await quern(["--version"])).stdout.match(/(?<version>\d\S+)/).groups;

const env = { QUERN_SECRET: SECRET, MIXPANEL_USERNAME: "anyone", MIXPANEL_SECRET: SECRET };
const COUNT = "Events().reduce(mixpanel.reducer.count())";

async function succeed(started) {
  const { status, stdout, stderr } = await started.done;
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

async function use(prefix) {
  const cwd = newFolder();
  const hide = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"';
  const hidden = ["--map-root-user", "--mount", "sh", "-c", hide, "sh", ENVIRONMENT, ROOT];
  const installed = (args, input) =>
    start([...hidden, path.join(prefix, "bin/quern"), ...args], { program: "unshare", cwd, input, env });
  const query = async (expression, ...flags) => succeed(installed(["run", "-e", script(expression), ...flags]));

  assert.match(await succeed(installed(["--version"])), new RegExp(version));

  const events = writeExport(100);
  await succeed(start([events], { program: "gzip" }));
  await succeed(installed(["import", events + ".gz", "--timezone", "Asia/Tokyo"]));
  // Midnight in UTC is nine in Tokyo.
  assert.deepEqual(JSON.parse(await query("Events().map(e => new Date(e.time).getHours()).limit(1)")), [9]);

  await query("Events().map(e => ({n: e.properties.n}))", "-o", "n.parquet");
  assert.deepEqual(JSON.parse(await query("quern.files('n.parquet').reduce(mixpanel.reducer.sum('n'))")), [4950]);

  const pairs = await succeed(installed(["mine", "-", "--target", "pairs", "--min-count", "2"], "a b\na b c\nc\na\n"));
  assert.deepEqual(JSON.parse(pairs), [{ items: ["a", "b"], count: 2, support: 0.5 }]);

  const server = await connect(installed(["serve", "--port", "0"]));
  assert.match((await server.send("/")).text, /app\.js/);
  assert.match((await server.send("/app.js")).headers.get("content-type"), /javascript/);
  assert.deepEqual(await server.query(COUNT), [100]);
  assert.equal((await server.stop()).status, 0);

  // A pull from Quern's own server shows which authorities it trusts.
  const authorities = path.join(prefix, "lib/quern/quern-cacert.pem");
  assert.match(fs.readFileSync(authorities, "utf8"), /BEGIN CERTIFICATE/);
  fs.rmSync(authorities);
  const request = "req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key";
  await succeed(start([...request.split(" "), "-out", authorities], { program: "openssl", cwd }));
  const secure = await connect(installed(["serve", "--port", "0", "--tls-cert", authorities, "--tls-key", "key"]));
  const day = ["--from", "2024-03-01", "--to", "2024-03-01"];
  await succeed(installed(["pull", "--store", "pulled", "--project", "1", "--url", secure.url, ...day]));
  assert.deepEqual(JSON.parse(await query(COUNT, "--store", "pulled")), [100]);
  await secure.stop();

  for (const module of fs.globSync(path.join(prefix, "lib/quern/*.so"))) {
    assert.doesNotMatch(await succeed(start([...hidden, "ldd", module], { program: "unshare" })), /not found/);
  }
  const read = (name) => fs.readFileSync(path.join(prefix, name), "utf8");
  for (const name of ["nodejs", "cli11", "libtree-sitter", "underscore", "echarts"]) {
    assert.match(read("share/quern/THIRD_PARTY_NOTICES.txt"), new RegExp(`^${name}\\b`, "m"));
  }
}

// The manual's commands make the three installations.
const home = newFolder();
const earlier = [".local/lib/quern/quern-old.so", ".local/lib/other.so"].map((name) => path.join(home, name));
fs.mkdirSync(path.dirname(earlier[0]), { recursive: true });
for (const file of earlier) fs.writeFileSync(file, "");

for (const page of PAGES.filter((page) => blocksOf(page).some(({ mark }) => mark === "package"))) {
  // Only where things are installed is the new home. The caches stay in the real one.
  const prelude = `micromamba() { HOME='${process.env.HOME}' command '${process.env.CONDA_CLIENT}' "$@"; }
    ./dev() { HOME='${process.env.HOME}' command ./dev "$@"; }`;
  test(`the commands of ${page}`, (t) => runPage(t, page, { suite: "package", prelude, env: { ...process.env, HOME: home } }));
}

test("the archive runs wherever it is moved, and does not name the machine that built it", async () => {
  const folder = path.join(home, "with a space");
  fs.renameSync(path.join(home, `quern-${version}`), folder);
  await use(folder);
  assert.equal((await quern(["-rlF", "-e", ENVIRONMENT, "-e", ROOT, folder], { program: "grep" })).stdout, "");
});

test("the conda package", () => use(path.join(home, "quern-env")));

test("./dev install replaces an earlier Quern, and nothing else", async () => {
  assert.deepEqual(earlier.map(fs.existsSync), [false, true]);
  await use(path.join(home, ".local"));
});
