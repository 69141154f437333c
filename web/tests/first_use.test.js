import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { test } from "node:test";

import { newFolder, quern, until } from "../../tests/e2e/harness.js";
import { COUNT, serve, TOKEN } from "../../tests/e2e/server.js";
import { browser, newPage, openConsole, sees } from "./browser.js";

test("the printed link signs in once, and leaves no code in the address", async (t) => {
  const server = await serve();
  const link = await until(() => server.printed.stdout.match(/http\S+#code=\S+/)?.[0]);
  const page = await newPage(t, server);
  await page.goto(link);
  await sees(page, "This store has no events yet");
  assert.equal(page.url(), `${server.url}/`);
  await page.reload();
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.goto(link);
  await page.getByRole("alert").waitFor();
  await page.getByLabel("Secret").fill("a guess");
  await page.keyboard.press("Enter");
  await page.getByRole("alert").waitFor();
  assert.equal(await page.getByRole("navigation").count(), 0);
});

test("a session that the server does not know leads back to signing in", async (t) => {
  const { page } = await openConsole(t, await serve());
  await page.evaluate(`localStorage.setItem("quern.session", '"stale"')`);
  await page.reload();
  await page.getByLabel("Secret").waitFor();
});

test("an event that mixpanel-browser tracks from another site is found by a query", async (t) => {
  const server = await serve();
  const { page, run, cells } = await openConsole(t, server);
  await sees(page, TOKEN);
  const snippet = await page.locator(".empty-store pre").last().textContent();

  const sdk = fs.readFileSync(
    path.join(import.meta.dirname, "../node_modules/mixpanel-browser/dist/mixpanel.umd.js"),
  );
  const site = http.createServer((request, response) => {
    response.setHeader("Content-Type", request.url === "/sdk.js" ? "text/javascript" : "text/html");
    response.end(
      request.url === "/sdk.js"
        ? sdk
        : `<script src="/sdk.js"></script><script>${snippet}</script>`,
    );
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  const visitor = await browser.newPage();
  t.after(() => visitor.close().then(() => site.close()));
  await visitor.clock.install();
  await visitor.goto(`http://127.0.0.1:${site.address().port}/`);
  await visitor.evaluate(`mixpanel.identify("ann"); mixpanel.track("Signed Up", { plan: "pro" })`);
  // The SDK sends a batch every five seconds. With the event of identify(), there are three.
  await until(async () => {
    await visitor.clock.fastForward(5000);
    return (await server.jql(COUNT)).json[0] === 3;
  });

  await page.getByRole("button", { name: "Look again" }).click();
  await sees(page, "Run the query to see its result");
  await run(
    `Events().filter((e) => !e.name.startsWith("$")).map((e) => [e.name, e.distinct_id, e.properties.plan ?? ""]).sortAsc("0")`,
  );
  assert.deepEqual(await cells(), [
    ["Hello", "ann", ""],
    ["Signed Up", "ann", "pro"],
  ]);
});

test("every example has rows on the sample store", async (t) => {
  const store = path.join(newFolder(), "store");
  assert.equal((await quern(["demo", "--store", store])).status, 0);
  const { page, submit, show } = await openConsole(t, await serve(store));
  const examples = await page.locator(".library .entry").all();
  assert.ok(examples.length >= 10);
  await show("Chart");
  for (const example of examples) {
    await example.click();
    assert.match(await submit(), /^[1-9][\d,]* rows/, await example.textContent());
    await page
      .getByRole("img", { name: /chart$/ })
      .locator("svg")
      .waitFor();
  }
});
