import assert from "node:assert/strict";
import { test } from "node:test";

import { serve } from "../../tests/e2e/server.js";
import { assertIncludes, openConsole, sees, storeOf } from "./browser.js";
import { SHOP } from "./shop.js";

const server = await serve(await storeOf(SHOP), "--workers", "2");

const CHARTS = {
  Line: [
    `Events().groupBy([mixpanel.numeric_bucket("time", mixpanel.daily_time_buckets), "name"], mixpanel.reducer.count())`,
    ["View", "Buy", "Mar 2"],
  ],
  Bar: [
    `quern.from([{ item: "tea", sold: 1234 }, { item: "mug", sold: 77 }])`,
    ["tea", "1,234", "mug", "77"],
  ],
  Funnel: [
    `Events().funnel({ steps: ["View", "Cart", "Buy"] })`,
    ["1. View", "3. Buy", "4", "2", "1"],
  ],
  // Only Ann, of the four who came on the first day, is back a day later.
  Retention: [
    `Events().retention({ born: "View", returned: "View", cohort: "first", align: "calendar", mode: "on" })`,
    ["2024-03-01  (4)", "25%*"],
  ],
  Flow: [
    `Events().flows({ anchor: "View", steps: 2, collapse: true })`,
    ["View  4", "Cart  2", "Buy  1"],
  ],
  // Both baskets have tea, and one of them a mug.
  Companions: [
    `quern.from([["tea", "mug"], ["tea"]]).boughtTogether().filter(({ item }) => item === "tea")`,
    ["mug", "50% · lift 1"],
  ],
};

test("each shape of result gets its chart", async (t) => {
  const { page, run, show, chartText } = await openConsole(t, server);
  await show("Chart");
  for (const [kind, [query, texts]] of Object.entries(CHARTS)) {
    await t.test(kind, async () => {
      await run(query);
      assertIncludes(await chartText(kind), ...texts);
    });
  }
  await run(`Events().reduce(mixpanel.reducer.count())`);
  assert.equal(await page.locator(".output dd").textContent(), "9");
  await run(`quern.from(["a", "b"])`);
  await sees(page, "These rows have no obvious chart");
});

test("a trace has logs, each step's rows, and a tree of the reducer's calls", async (t) => {
  const { page, write, submit, show } = await openConsole(t, server);
  await write(`function main() {
    console.log("starting", { a: 1 });
    return quern.reader({ splits: () => [[1, 2, 3], [10, 20]], read: (split) => split })
      .filter((n) => n !== 3)
      .reduce((previous, items) => [...previous, ...items].reduce((a, b) => a + b, 0));
  }`);
  await page.getByRole("switch", { name: "Trace" }).check();
  await submit();
  await show("Logs");
  assert.deepEqual(await page.locator(".logs li").allTextContents(), ["mainstarting { a: 1 }"]);
  await show("Steps");
  assert.deepEqual(await page.locator(".steps header p").allTextContents(), [
    "5 rows",
    "5 → 4 rows",
    "4 → 1 row",
  ]);

  await show("Reducers");
  const calls = page.getByRole("group", { name: "Calls of the reducer" }).getByRole("button");
  const selected = page.getByRole("region", { name: "The selected call" });
  const values = () => selected.locator("pre").allTextContents();
  assert.deepEqual(await calls.locator("code").allTextContents(), ["→ 3", "→ 30", "→ 33"]);
  assert.deepEqual(await values(), ["3", "30", "33"]);
  await calls.first().click();
  assert.deepEqual(await values(), ["1", "2", "3"]);
  await page.keyboard.press("ArrowDown");
  assert.deepEqual(await values(), ["10", "20", "30"]);
  await page.keyboard.press("ArrowRight");
  await sees(selected, "is the group's value");
});

test("the data page lists events and properties, with their top values", async (t) => {
  const { page, go, show, chartText, cells } = await openConsole(t, server);
  await go("Data");
  const names = page.getByRole("region", { name: "Names" }).getByRole("listitem");
  assert.deepEqual(await names.allTextContents(), ["View5", "Cart3", "Buy1"]);
  await show("Properties");
  await page.getByLabel("Filter the names").fill("ITE");
  assert.deepEqual(await names.allTextContents(), ["itemstring8"]);
  await names.click();
  assertIncludes(await chartText("Bar"), "tea", "mug", "pot");
  await page.getByRole("button", { name: "Open as a query" }).click();
  await sees(page.getByRole("status"), "3 rows");
  assert.deepEqual(await cells(), [
    ["tea", "5"],
    ["mug", "2"],
    ["pot", "1"],
  ]);
});

test("no page is wider than a phone", async (t) => {
  const { page, run, go, show } = await openConsole(t, server, {
    viewport: { width: 360, height: 700 },
    colorScheme: "dark",
  });
  await run(CHARTS.Retention[0]);
  await show("Chart");
  for (const [name, ready] of [
    ["Query", ".output .plot text"],
    ["Data", ".preview svg text"],
    ["Jobs", ".timeline"],
  ]) {
    await go(name);
    await page.locator(ready).first().waitFor();
    assert.equal(await page.locator("html").evaluate((html) => html.scrollWidth), 360, name);
  }
});

test("markup in names, values, logs and errors shows as text", async (t) => {
  const MARKUP = `<img src=x id=injected>"'`;
  const marked = await serve(
    await storeOf([
      [MARKUP, MARKUP, 1, { [MARKUP]: MARKUP }],
      [MARKUP, MARKUP, 2, {}],
    ]),
  );
  const { page, run, show, go, write } = await openConsole(t, marked);
  async function showsText(selector) {
    await sees(page.locator(selector), "<img src=x id=injected>");
    assert.equal(await page.locator("#injected").count(), 0);
  }
  await page.getByRole("switch", { name: "Trace" }).check();
  await run(`Events().filter((e) => (console.log(e.name), quern.counter(e.name).add(1), true))
    .groupByUser((state, events) => events.length).map(({ key, value }) => ({ name: key[0], [key[0]]: value }))`);
  for (const view of ["Table", "JSON", "Logs", "Steps", "Chart"]) {
    await show(view);
    await showsText("#Views");
  }
  await page.locator(".plot").hover();
  await showsText(".plot div[style*='z-index']");
  await show("Reducers");
  await showsText(".call");
  await go("Jobs");
  await showsText(".counters");
  await go("Data");
  await showsText(".names");
  await show("Properties");
  await page.getByRole("button", { name: "<img" }).click();
  await showsText(".preview svg");

  await go("Query");
  await show("Chart");
  await run(`Events().funnel({ steps: [${JSON.stringify(MARKUP)}] })`);
  await page.locator(".plot").hover();
  await showsText(".chart-tip");
  await run("Events().map((e) => { throw new Error(e.name); })");
  await showsText(".failure .message");
  await write(`e.name === "`);
  await page.keyboard.press("Control+Space");
  await showsText(".cm-tooltip-autocomplete");
});
