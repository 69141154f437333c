import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { script, until } from "../../tests/e2e/harness.js";
import { serve } from "../../tests/e2e/server.js";
import { assertIncludes, openConsole, sees, storeOf } from "./browser.js";
import { SHOP } from "./shop.js";

const server = await serve(await storeOf(SHOP), "--workers", "2");
const BY_NAME = `Events().groupBy(["name"], mixpanel.reducer.count())`;
const numbers = (count) => `quern.from(Array.from({ length: ${count} }, (_, n) => n))`;

async function download(page, format) {
  const started = page.waitForEvent("download");
  await page.getByRole("button", { name: `Download ${format}` }).click();
  return fs.readFileSync(await (await started).path(), "utf8");
}

test("a query's rows are a table that sorts, and JSON", async (t) => {
  const { page, run, show, cells, write } = await openConsole(t, server);
  assert.match(await run(BY_NAME), /^3 rows/);
  assert.deepEqual(await cells(), [
    ["Buy", "1"],
    ["Cart", "3"],
    ["View", "5"],
  ]);
  await page.getByRole("button", { name: "value", exact: true }).dblclick();
  assert.deepEqual(await cells(), [
    ["View", "5"],
    ["Cart", "3"],
    ["Buy", "1"],
  ]);

  await write(`{"name": "Cart"}`, page.getByRole("textbox", { name: "Params" }));
  await page.getByLabel("Only this user").fill("bob");
  await run(`${BY_NAME}.filter((row) => row.key[0] === params.name)`);
  await show("JSON");
  const json = await page.getByRole("textbox", { name: "Result as JSON" }).textContent();
  assert.deepEqual(JSON.parse(json), [{ key: ["Cart"], value: 1 }]);
});

test("rows of mixed shapes keep every value", async (t) => {
  const { page, run, cells } = await openConsole(t, server);
  await run(`quern.from([{ a: { b: 1 }, list: [1, 2] }, { a: null, constructor: "c" }, 7])`);
  const headings = await page.locator(".grid thead th").allTextContents();
  assert.deepEqual(headings, ["value", "a.b", "list", "constructor"]);
  assert.deepEqual(
    (await cells()).map((row) => row.slice(1)),
    [
      ["1", "[1,2]", ""],
      ["", "", "c"],
      ["", "", ""],
    ],
  );
  assert.equal((await cells())[2][0], "7");
});

test("100,000 rows scroll and sort with few of them in the page", async (t) => {
  const { page, run, cells } = await openConsole(t, server);
  assert.match(
    await run(`${numbers(100_000)}.map((n) => ({ n, text: "row " + n }))`),
    /^100,000 rows/,
  );
  await page.getByRole("group", { name: "Rows" }).press("End");
  await sees(page, "row 99999");
  assert.ok((await cells()).length < 60);
  await page.getByRole("button", { name: "n", exact: true }).dblclick();
  await until(async () => (await cells())[0][0] === "99,999");
});

test("downloads keep formulas inert, and have the rows that the page left out", async (t) => {
  const { page, run } = await openConsole(t, server);
  await run(`quern.from([{ note: "=1+1", n: -2 }])`);
  assert.deepEqual((await download(page, "CSV")).trim().split(/\r?\n/), ["note,n", "'=1+1,-2"]);
  assert.deepEqual(JSON.parse(await download(page, "JSON")), [{ note: "=1+1", n: -2 }]);
  await run(numbers(200_005));
  await sees(page, "These are the first 200,000 rows");
  assert.equal((await download(page, "CSV")).trim().split(/\r?\n/).at(-1), "200004");
});

test("an error is marked on its line, with the record that caused it", async (t) => {
  const { page, write, submit, run } = await openConsole(t, server);
  await write(
    `function main() {\n  return Events()\n    .map((event) => event.properties.item.length);\n}`,
  );
  assert.match(await submit(), /^Failed/);
  assert.match(await page.getByRole("alert").textContent(), /line 3.*TypeError.*Buy/s);
  assert.match(await page.locator(".failed-line").textContent(), /item\.length/);

  await write(`function main() {\n  return Events(;\n}`);
  await submit();
  assert.match(await page.getByRole("alert").textContent(), /line 2.*SyntaxError/s);
  await run(BY_NAME);
  assert.equal(await page.locator(".failed-line").count(), 0);

  await write("{top: 3}", page.getByRole("textbox", { name: "Params" }));
  await page.keyboard.press("ControlOrMeta+Enter");
  await sees(page.getByRole("alert"), /Params must be a JSON object.*position 1/);
});

test("a query shows its progress and can be cancelled", async (t) => {
  const { page, write, run, go } = await openConsole(t, server);
  await write(script(`Events().map(() => { for (;;); })`));
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await sees(page.locator(".running"), /0 of \d+/);
  await page.getByRole("button", { name: "Cancel" }).click();
  await sees(page, "The query was cancelled");
  await until(async () => (await server.metric("quern_queries_running")) === 0);
  assert.match(await run(BY_NAME), /^3 rows/);
  await go("Jobs");
  await sees(page.getByRole("navigation", { name: "Jobs" }), "cancelled");
});

test("the jobs page has stages, tasks and counters, and cancels an API client's query", async (t) => {
  const { page, run, cells } = await openConsole(t, server);
  await run(
    `Events().filter(() => (quern.counter("seen").add(2), true)).groupBy(["name"], mixpanel.reducer.count())`,
  );
  await page.locator(".status a").click();
  await page
    .getByRole("figure", { name: "Tasks on a timeline" })
    .getByTitle(/^Stage 1, task 1/)
    .waitFor();
  assert.deepEqual(await cells(page.getByRole("table", { name: "Counters" })), [["seen", "18"]]);
  const stages = await cells(page.getByRole("table", { name: "Stages" }));
  assert.deepEqual([stages[0][3], stages.at(-1)[4]], ["9", "3"]);

  const endless = server.jql(`// An endless one\n${script("Events().map(() => { for (;;); })")}`);
  await page.getByRole("link", { name: /An endless one/ }).click();
  await page.getByRole("button", { name: "Cancel" }).click();
  await sees(page.getByRole("article"), "cancelled");
  assert.notEqual((await endless).status, 200);
});

test("the editor completes the API, and the store's events and properties", async (t) => {
  const { page, editor, write } = await openConsole(t, server);
  async function offered(text) {
    await page.keyboard.press("Escape");
    await write(text);
    await page.keyboard.press("Control+Space");
    await page.locator(".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled)").waitFor();
    return page.locator(".cm-completionLabel").allTextContents();
  }
  assert.deepEqual(await offered("mixpanel.reducer.numeric_"), [
    "numeric_percentiles",
    "numeric_summary",
  ]);
  assertIncludes(await offered("Events()\n  ."), "groupByUser", "funnel", "mapReduce");
  assertIncludes(await offered("Events({ "), "from_date", "event_selectors");
  assert.deepEqual(await offered(`Events().retention({ unit: "`), ["day", "month", "week"]);
  assert.deepEqual(await offered(`Events().funnel({ steps: ["View", "`), ["Buy", "Cart", "View"]);
  assertIncludes(await offered(`Events().groupBy(["`), "name", "properties.item");
  assert.deepEqual(await offered("e.properties.gi"), ["gift wrap"]);
  await page.getByRole("option", { name: "gift wrap" }).click();
  assert.equal(await editor.textContent(), `e.properties["gift wrap"]`);
});

test("saved queries, the history and unrun work outlast a reload", async (t) => {
  const { page, editor, run, write, show } = await openConsole(t, server);
  await run(BY_NAME);
  await page.keyboard.press("ControlOrMeta+s");
  await page.getByRole("textbox", { name: "Name" }).fill("By name");
  await page.keyboard.press("Enter");
  await write("// Half a thought");
  await page.reload();
  await page.getByRole("button", { name: /^By name/ }).click();
  assert.equal(await editor.textContent(), script(BY_NAME));
  await show("History");
  await sees(page.getByRole("complementary"), "3 rows");
  await page.getByRole("button", { name: /Not run Half a thought/ }).click();
  assert.equal(await editor.textContent(), "// Half a thought");
});

test("the keyboard alone runs a query and reaches its views", async (t) => {
  const { page, submit, chartText } = await openConsole(t, server);
  const focused = () =>
    page.locator(":focus").evaluate((element) => element.ariaLabel ?? element.textContent);
  const stops = [];
  while (stops.at(-1) !== "Table" && stops.length < 60) {
    await page.keyboard.press("Tab");
    stops.push(await focused());
  }
  assertIncludes(stops, "Jobs", "New query", "Only this user", "Script", "Params", "Table");
  await submit();
  await page.keyboard.press("ArrowRight");
  assert.equal(await focused(), "Chart");
  assertIncludes(await chartText("Line"), "View", "Cart", "Buy");
});
