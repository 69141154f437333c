// Drives the console in Chromium, against the built server.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { after } from "node:test";

import { chromium } from "playwright-core";

import { newFolder, quern, script } from "../../tests/e2e/harness.js";
import { SECRET } from "../../tests/e2e/server.js";

export const browser = await chromium.launch({
  executablePath:
    process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());

/** A store of `[user, event, day of March 2024, properties]`, a minute apart within each day. */
export async function storeOf(events) {
  const store = path.join(newFolder(), "store");
  const lines = events.map(([distinct_id, event, day, properties], index) => {
    const time = Date.UTC(2024, 2, day, 0, index) / 1000;
    return JSON.stringify({ event, properties: { distinct_id, time, ...properties } });
  });
  const { status, stderr } = await quern(["import", "--store", store, "-"], {
    input: lines.join("\n"),
  });
  assert.equal(status, 0, stderr);
  return store;
}

/** A new tab. The test fails if it throws, breaks its content policy or asks another host for anything. */
export async function newPage(t, server, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1300, height: 900 }, ...options });
  context.setDefaultTimeout(15_000);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on(
    "console",
    (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()),
  );
  page.on(
    "request",
    (request) => request.url().includes(server.host) || faults.push(request.url()),
  );
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return page;
}

/** A tab that has signed in, and what the tests do with it. */
export async function openConsole(t, server, options) {
  const page = await newPage(t, server, options);
  await page.goto(server.url);
  await page.getByLabel("Secret").fill(SECRET);
  await page.keyboard.press("Enter");
  await page.locator(".top .wide-only").waitFor({ state: "attached" });

  const editor = page.getByRole("textbox", { name: "Script" });
  async function write(text, box = editor) {
    await box.focus();
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.press("Delete");
    await page.keyboard.insertText(text);
  }
  /** Runs what is in the editor, and returns the status line. */
  async function submit() {
    const answered = page.waitForResponse(/console\/run/);
    await page.keyboard.press("ControlOrMeta+Enter");
    const { job } = (await answered).request().postDataJSON();
    await page.locator(`.status a[href$="${job}"]`).waitFor();
    return page.getByRole("status").textContent();
  }
  async function run(expression) {
    await write(script(expression));
    return submit();
  }
  const show = (name) => page.getByRole("tab", { name }).click();
  const go = (name) => page.getByRole("link", { name, exact: true }).click();
  /** The text of the table's cells that are in the page. */
  const cells = (table = page.locator(".grid")) =>
    table
      .locator("tbody tr:has(td)")
      .evaluateAll((rows) =>
        rows.map((row) =>
          [...row.querySelectorAll("td:not([aria-hidden])")].map((cell) => cell.textContent),
        ),
      );
  /** All the text in a chart of this kind. */
  async function chartText(kind) {
    const texts = page.getByRole("img", { name: `${kind} chart` }).locator("text");
    await texts.first().waitFor({ state: "attached" });
    return texts.allTextContents();
  }
  return { page, editor, write, submit, run, show, go, cells, chartText };
}

export function assertIncludes(texts, ...wanted) {
  for (const text of wanted)
    assert.ok(texts.includes(text), `no ${text} in ${JSON.stringify(texts)}`);
}

/** Waits for an element within `scope` to have this text. */
export const sees = (scope, text) => scope.getByText(text).first().waitFor();
