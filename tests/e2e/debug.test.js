// --inspect, --trace, --check, --user, logs and shell completion.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { format } from "node:util";

import { newFolder, newStore, PROGRAM, quern, script, start, until } from "./harness.js";

const store = await newStore(20);
const run = (expression, ...flags) =>
  quern(["run", "--store", store, "-e", script(expression), ...flags]);

const SUM = `function main() {
  return Events()
    .filter(event => event.properties.n < 3)
    .reduce(function (previous, items) {
      let total = 0;
      for (const part of previous) total += part;
      for (const item of items) total += item.properties.n;
      return total;
    });
}`;

/** Starts `text` under a debugger, and gives a client of the DevTools protocol. */
async function attach(text, flag) {
  const file = path.join(newFolder(), "query.js");
  fs.writeFileSync(file, text);
  const { printed, done } = start(["run", "--store", store, flag, file, "--now", "2024-03-02"]);
  const address = await until(() => printed.stderr.match(/ws:\/\/127\.0\.0\.1:\S+/)?.[0]);
  const socket = new WebSocket(address);
  const messages = [];
  socket.onmessage = ({ data }) => messages.push(JSON.parse(data));
  await once(socket, "open");
  const take = async (test) => {
    const found = await until(() => messages.find(test));
    return messages.splice(messages.indexOf(found), 1)[0];
  };
  let sent = 0;
  const post = (method, params) => socket.send(JSON.stringify({ id: ++sent, method, params }));
  const send = async (method, params) => {
    post(method, params);
    const id = sent;
    return (await take((message) => message.id === id)).result;
  };
  const paused = async () =>
    (await take((message) => message.method === "Debugger.paused")).params.callFrames[0];
  const read = async ({ callFrameId }, expression) => {
    const params = { callFrameId, expression, returnByValue: true };
    return (await send("Debugger.evaluateOnCallFrame", params)).result.value;
  };
  await send("Debugger.enable");
  return { url: pathToFileURL(file).href, post, send, paused, read, done };
}

test("a breakpoint in a reducer shows its arguments, and steps", async () => {
  const { url, post, send, paused, read, done } = await attach(SUM, "--inspect=0");
  await send("Debugger.setBreakpointByUrl", { url, lineNumber: 4 });
  await send("Runtime.runIfWaitingForDebugger");
  const frame = await paused();
  assert.equal(frame.location.lineNumber, 4);
  assert.deepEqual(await read(frame, "[previous, items.map(e => e.distinct_id)]"), [
    [],
    ["u0", "u1", "u2"],
  ]);
  assert.deepEqual(await read(frame, "[typeof process, Date.now()]"), [
    "undefined",
    Date.UTC(2024, 2, 2),
  ]);
  await send("Debugger.stepOver");
  assert.equal((await paused()).location.lineNumber, 5);
  // The three events are one batch, so this was the only call.
  post("Debugger.resume");
  const { status, stdout } = await done;
  assert.deepEqual([status, JSON.parse(stdout)], [0, [3]]);
});

test("--inspect-brk stops in main, and `debugger` in a callback", async () => {
  const text = "function main() {\n  return quern.from([7]).map(n => {\n    debugger;\n  });\n}";
  const { post, send, paused, read, done } = await attach(text, "--inspect-brk=0");
  await send("Runtime.runIfWaitingForDebugger");
  assert.equal((await paused()).functionName, "main");
  await send("Debugger.resume");
  assert.equal(await read(await paused(), "n"), 7);
  post("Debugger.resume");
  assert.equal((await done).status, 0);
});

test("--trace shows each step's rows, and the tree of calls", async () => {
  const { stdout, stderr } = await quern(["run", "--trace", "--workers", "1", "-e", `function main() {
    return quern.from([1, 2, 3, 4])
      .filter(n => n > 1)
      .groupBy([n => n % 2], (sums, items) => [...sums, ...items].reduce((a, b) => a + b));
  }`]);
  assert.deepEqual(JSON.parse(stdout), [
    { key: [0], value: 6 },
    { key: [1], value: 3 },
  ]);
  assert.equal(
    stderr,
    `from: 4 rows out
    1
    2
    3
filter (line 3): 4 rows in, 3 rows out
    2
    3
    4
groupBy (line 4): 3 rows in, 2 rows out
    { key: [ 0 ], value: 6 }
    { key: [ 1 ], value: 3 }
  Calls of the reducer (line 4) for [ 0 ]:
    f([2, 4], []) → 6   (stage 2, task 1, worker 1)
    ├─ f([], [1 item]) → 2   (stage 1, task 2, worker 1)
    └─ f([], [1 item]) → 4   (stage 1, task 4, worker 1)
  Calls of the reducer (line 4) for [ 1 ]:
    f([], [1 item]) → 3   (stage 1, task 3, worker 1)
`,
  );
});

test("--trace and --check leave the result of a list of reducers as it is", async () => {
  const count = "(state, events) => (state ?? 0) + events.length";
  const { status, stdout, stderr } = await run(
    `Events().groupByUser([${count}, mixpanel.reducer.sum("properties.n"), ${count}]).limit(1)`,
    "--trace",
    "--check",
  );
  assert.equal(status, 0, stderr);
  assert.deepEqual(JSON.parse(stdout), [{ key: ["u0"], value: [2, 10, 2] }]);
  assert.match(stderr, /for \[ 'u0' \]:\n +f\(undefined, \[2 items\]\) → 2 [^]*Checked: no reducer/);
});

test("--check gives the smallest case in which a split changes the result", async () => {
  const mean = `(means, items) => {
    const all = means.concat(items);
    return all.reduce((a, b) => a + b) / all.length;
  }`;
  const wrong = await run(`Events().map(e => e.properties.n).reduce(${mean})`, "--check");
  assert.equal(wrong.status, 1);
  assert.match(wrong.stderr, /<eval>:1.*depends on how its items are split/);
  assert.match(wrong.stderr, /f\(\[\], \[x1, x2, x3\]\) gives .*\n +f\(\[f\(\[\], \[x1, x2\]\), f\(/);
  assert.match(wrong.stderr, /x3 = \d+\n(?! +x4)/);

  const forgetful = await run("Events().groupByUser((state, events) => events.length)", "--check");
  assert.equal(forgetful.status, 1);
  assert.match(forgetful.stderr, /f\(f\(undefined, \[x1\]\), \[x2\]\) gives 1\n/);
});

test("--user narrows events and joins to one user", async () => {
  const numbers = await run("Events().map(e => e.properties.n)", "--user", "u3");
  assert.deepEqual(JSON.parse(numbers.stdout), [3, 13]);
  const joined = await run(
    "join(Events(), People()).groupByUser(mixpanel.reducer.count())",
    "--user=u9",
  );
  assert.deepEqual(JSON.parse(joined.stdout), [{ key: ["u9"], value: 2 }]);
  const nobody = await run("Events()", "--user", "u10");
  assert.equal(nobody.status, 2);
  assert.match(nobody.stderr, /no user 'u10'/);
});

test("console.log prints as Node does, and says where it ran", async () => {
  const values = `[
    { a: { b: { c: { d: 1 } } }, "x-y": [1, "two", null, undefined], when: new Date(0), re: /x/g },
    Array.from({ length: 120 }, (_, i) => i * 37),
    Array.from({ length: 9 }, (_, i) => "word".repeat(1 + i % 3)),
    Array.from({ length: 8 }, (_, i) => ({ name: "Purchase", i })),
    new Map([["k", new Set([1n, -0])], [{}, []]]),
    [1, , , 4, Object.create(null), new (class Cart { items = 2 })(), Math.max, () => 1],
    { text: "it's \\"quoted\\"\\n", get lazy() { return 1; }, bytes: new Uint8Array(2) },
    (cycle => (cycle.self = [cycle], cycle))({}),
    { description: "a rather long text that goes on", another: "and one more that does not fit" },
  ]`;
  const text = `for (const value of ${values}) console.log(value);
    ${script('quern.from([1]).map(n => console.log("%s is %d", "n", n))')}`;
  const { stderr } = await quern(["run", "-e", text]);
  const expected = Function(`return ${values}`)().map((value) => `[main] ${format(value)}\n`);
  assert.equal(stderr, expected.join("") + "[stage 1, task 1] n is 1\n");
});

test("bash completes commands, flags and their choices", async () => {
  const complete = async (...words) => {
    const lines = `eval "$("$0" completion bash)"; COMP_WORDS=(quern "$@"); COMP_CWORD=$#
      _quern; echo "\${COMPREPLY[*]}"`;
    return (await quern(["-c", lines, PROGRAM, ...words], { program: "bash" })).stdout.trim();
  };
  assert.equal(await complete("ser"), "serve");
  assert.equal(await complete("run", "q.js", "--che"), "--checkpoint --check");
  assert.equal(await complete("run", "--format", "js"), "json jsonl");
  assert.equal(await complete("run", "q"), "");
});

test("--check finds a reduce that takes its combiner's results for values", async () => {
  const job = (reduce) =>
    `Events().mapReduce({map: (e, emit) => emit(e.name, 1), combine: (k, v) => v.length, reduce: ${reduce}})`;
  const { status, stderr } = await run(job("(k, v) => v.length"), "--check");
  assert.equal(status, 1);
  assert.match(stderr, /reduce\(key, \[combine\(key, \[x1\]\), combine\(key, \[x2\]\)\]\) gives 2/);
  assert.equal((await run(job("(k, v) => v.reduce((a, b) => a + b)"), "--check")).status, 0);
});

test("a name that looks like a slip gets a note, and others do not", async () => {
  const notes = async (event, key) =>
    (await run(`Events({event_selectors: [{event: "${event}"}]}).groupBy(["${key}"], mixpanel.reducer.count())`)).stderr;
  assert.equal(await notes("Buy", "name"), 'No event is named "Buy". Did you mean "buy"?\n');
  assert.equal(await notes("buy", "n"), 'No event has "n". Did you mean "properties.n"?\n');
  assert.equal(await notes("buy", "properties.N"), 'No event has "properties.N". Did you mean "properties.n"?\n');
  assert.equal(await notes("refund", "properties.coupon"), "");
  assert.equal(await notes("buy", "properties.n"), "");
});

test("a numeric reducer that skips text with digits gets one note", async () => {
  const notes = async (price, accessor) =>
    (await run(`quern.from([1, ${price}, ${price}].map((price) => ({price}))).reduce(mixpanel.reducer.sum(${accessor}))`))
      .stderr;
  assert.equal(
    await notes('"12"', '"price"'),
    'sum("price") skipped numbers that are written as text. To include them, use mixpanel.to_number("price")\n',
  );
  assert.match(await notes('"€4"', "(row) => row.price"), /^sum\(…\) skipped text with digits in it.*\n$/);
  assert.equal(await notes('"12"', 'mixpanel.to_number("price")'), "");
  assert.equal(await notes('"none"', '"price"'), "");
  const stored = await run('Events().reduce(mixpanel.reducer.max("distinct_id"))');
  assert.match(stored.stderr, /^max\("distinct_id"\) skipped text/);
});

test("--trace shows only the last attempt of a reducer that is refuted midway", async () => {
  const source = "quern.reader({splits: () => [5, 5, 5, 0], read: (least) => _.range(least, least + 520)})";
  const least = "(previous, items) => Math.min(...items, ...previous.filter(Boolean))";
  const { stdout, stderr } = await run(`${source}.reduce(${least})`, "--trace");
  assert.equal(stdout, "[0]\n");
  assert.match(stderr, /2,080 rows in, 1 row out/);
});
