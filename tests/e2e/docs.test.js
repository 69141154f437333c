// The docs' commands and scripts work, and the flags, files and headings that they name exist.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";

import { blocksOf, PAGES, readPage, ROOT, runPage } from "./doc_blocks.js";
import { quern } from "./harness.js";

describe("the blocks of", { concurrency: 4 }, () => {
  for (const page of PAGES.filter((page) => blocksOf(page).length > 0)) test(page, (t) => runPage(t, page));
});

test("links lead to files and headings", () => {
  const anchor = (heading) => heading.toLowerCase().replaceAll(/[^\w -]/g, "").trim().replaceAll(" ", "-");
  const broken = PAGES.flatMap((page) =>
    [...readPage(page).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, file, heading]) => {
      const target = file ? path.join(path.dirname(page), file) : page;
      const found =
        fs.existsSync(path.join(ROOT, target)) &&
        (!heading || readPage(target).match(/^#+ .*/gm).map(anchor).includes(heading));
      return found ? [] : `${page}: ${link}`;
    }),
  );
  assert.deepEqual(broken, []);
});

test("the docs have every flag, and their tables have no others", async () => {
  const commands = (await quern(["--help"])).stdout.match(/(?<=^ {2})[a-z]+(?= {2})/gm);
  const helps = await Promise.all(commands.map((command) => quern([command, "--help"])));
  const flagsIn = (text) => new Set(text.match(/--[a-z][a-z-]+/g));
  const real = flagsIn(helps.map((help) => help.stdout).join(""));
  const docs = PAGES.map(readPage).join("");
  assert.ok(real.has("--mapper"));
  assert.deepEqual([...real.difference(flagsIn(docs))], []);
  assert.deepEqual([...flagsIn(docs.match(/^\| `-[^|]*/gm).join("")).difference(real)], []);
});
