// Runs the fenced blocks of a page of the docs. CONTRIBUTING.md gives the rules.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";

import { newFolder, PROGRAM, quern, script, start } from "./harness.js";

export const ROOT = path.join(import.meta.dirname, "../..");
export const PAGES = fs.globSync(["*.md", "docs/*.md", "examples/README.md"], { cwd: ROOT });
export const readPage = (page) => fs.readFileSync(path.join(ROOT, page), "utf8");

const SUITES = ["package", "cluster"];
const MARKS = [...SUITES, "output", "file", "fails", "continues", "mixpanel"];

// A server or a debugger's target goes on in the background once it has printed its address.
const PRELUDE = String.raw`
background() {
  rm -f .printed
  if [[ -f .pid ]]; then kill "$(<.pid)" && tail --pid "$(<.pid)" -s 0.01 -f /dev/null; fi
  "$PROGRAM" "$@" >.printed 2>&1 &
  echo $! >.pid
  until grep -qs '#code=\|ws://' .printed; do kill -0 $! || { cat .printed; return 1; }; sleep 0.01; done
  grep '#code=\|ws://' .printed
}
quern() {
  case $* in
    serve*) background "$@" --port "$PORT" ;;
    *--inspect*) background "$@" --inspect=0 ;;
    pull*) "$PROGRAM" "$@" --url "$MOCK" ;;
    *) "$PROGRAM" "$@" ;;
  esac
}
curl() { command curl -sS --fail-with-body "$@"; }
`;
const MOCK_DEV = String.raw`./dev() { command ./dev help | grep -q "^  $1\b"; }`;

export function blocksOf(page) {
  const text = readPage(page);
  const fenced = /(?:^<!-- test: (\w+) ?(.*) -->\n)?^```(\w*)\n([^]*?)^```$/gm;
  return [...text.matchAll(fenced)].map(({ 1: mark, 2: argument, 3: language, 4: code, index }) => {
    const place = `${page}:${text.slice(0, index).split("\n").length}`;
    assert.ok(!mark || MARKS.includes(mark), `${place}: no such mark`);
    return { mark, argument, language, code, place };
  });
}

export function assertShown(actual, shown, place) {
  const squeezed = (text) => text.replaceAll(/\s/g, "");
  const pattern = squeezed(shown).split("…").map(RegExp.escape).join(".*");
  assert.ok(new RegExp(`^${pattern}$`).test(squeezed(actual)), `${place} shows\n${shown}but got\n${actual}`);
}

async function listening(answer) {
  const server = http.createServer(answer);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

async function freePort() {
  const server = await listening();
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A project whose only day is the first that is asked for. */
function mockMixpanel(request, response) {
  if (request.url.startsWith("/api/query/engage")) return response.end('{"page": 0, "page_size": 1000, "results": []}');
  if (!request.url.includes("from_date=2024-01-01")) return response.writeHead(400).end("later than today");
  response.end('{"event": "a", "properties": {"time": 1704110400000, "distinct_id": "u"}}\n');
}

let sample;
async function sampleStore() {
  const store = path.join(newFolder(), "store");
  assert.equal((await quern(["demo", "--store", store])).status, 0);
  return store;
}

async function newDesk(blocks) {
  const cwd = newFolder();
  fs.cpSync(path.join(ROOT, "tests/docs"), cwd, { recursive: true });
  for (const name of ["build", "dev", "examples"]) fs.symlinkSync(path.join(ROOT, name), path.join(cwd, name));
  const { status, stderr } = await quern([], { program: "./setup.sh", cwd });
  assert.equal(status, 0, stderr);
  if (!blocks.some(({ code }) => /quern (import|demo|pull)/.test(code))) {
    fs.cpSync(await (sample ??= sampleStore()), path.join(cwd, "quern-data"), { recursive: true });
  }
  for (const { code } of blocks) {
    const name = code.match(/^\/\/ (\w+\.js)\n/)?.[1];
    if (name) fs.writeFileSync(path.join(cwd, name), code);
  }
  return cwd;
}

/**
 * Runs the blocks that have the mark of a suite, or with no `suite` all the others. `prelude` is
 * shell text that comes before each, and `env` has more variables.
 */
export async function runPage(t, page, { suite, prelude = "", env = {} } = {}) {
  const blocks = blocksOf(page);
  const cwd = await newDesk(blocks);
  const port = await freePort();
  const mock = await listening(mockMixpanel);
  t.after(() => {
    mock.close();
    const file = path.join(cwd, ".pid");
    if (fs.existsSync(file)) process.kill(Number(fs.readFileSync(file, "utf8")), "SIGKILL");
  });
  // Servers stay on loopback, on a port that no other page has.
  const local = (text) =>
    text.replaceAll(/--port \d+|--host \S+/g, "").replaceAll("127.0.0.1:8470", `127.0.0.1:${port}`);

  async function shell(commands, { mark, place }) {
    assert.ok(mark === "mixpanel" || !commands.includes("quern pull"), `${place} needs the mark mixpanel`);
    const text = [PRELUDE, mark === "package" ? "" : MOCK_DEV, prelude, local(commands)];
    const variables = { PROGRAM, HOME: cwd, PORT: port, MOCK: `http://127.0.0.1:${mock.address().port}` };
    const options = { program: "bash", cwd, env: { ...variables, ...env } };
    const ended = await start(["-e", "-o", "pipefail", "-c", text.join("\n")], options).done;
    assert.equal(ended.status, mark === "fails" ? 1 : 0, `${place}\n${commands}\n${ended.stdout}${ended.stderr}`);
    return ended;
  }

  async function query(code, { place }) {
    if (/function\*? transform/.test(code)) return ""; // A command of the page uses it.
    const whole = code.includes("function main") ? code : script(`(\n${code.trim().replace(/;$/, "")}\n)`);
    const { status, stdout, stderr } = await quern(["run", "-e", whole], { cwd });
    assert.equal(status, 0, `${place}\n${stderr}`);
    assert.notDeepEqual(JSON.parse(stdout), [], `${place} yields nothing`);
    return stdout;
  }

  let [printed, begun, skipped] = ["", "", false];
  for (const block of blocks) {
    const { mark, argument, language, code, place } = block;
    if (mark !== "output" && mark !== "file") skipped = suite ? mark !== suite : SUITES.includes(mark);
    if (skipped) continue;
    if (mark === "output") assertShown(printed, code, place);
    else if (mark === "file") assertShown(fs.readFileSync(path.join(cwd, argument), "utf8"), code, place);
    else if (mark === "continues") begun += code;
    else if (language === "js") [printed, begun] = [await query(begun + code, block), ""];
    else if (language === "sh") printed = (await shell(code, block)).stdout;
    else if (language === "json") JSON.parse(code);
    else if (language !== "console") assert.match(language, /^(text)?$/, `${place} cannot be run`);
    else {
      for (const [, command, shown] of code.matchAll(/^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)/gm)) {
        const { stdout, stderr } = await shell(command, block);
        if (shown) assertShown(stderr + stdout, local(shown), place);
      }
    }
  }
}
