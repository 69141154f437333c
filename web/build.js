// Builds the console into a folder: node web/build.js OUTDIR
import fs from "node:fs";
import path from "node:path";

import { build } from "esbuild";

import { describeApi } from "./describe_api.js";

const here = import.meta.dirname;
const outdir = path.resolve(process.argv[2]);
const read = (...parts) => fs.readFileSync(path.resolve(here, ...parts), "utf8");

/** The scripts of a folder, each titled by its file's name. */
function examplesIn(folder) {
  const files = fs.readdirSync(path.resolve(here, folder)).filter((file) => file.endsWith(".js"));
  return files.map((file) => ({
    name: file[0].toUpperCase() + file.slice(1, -".js".length).replaceAll("_", " "),
    script: read(folder, file),
  }));
}

/** The licence of each package that is part of the bundle. */
function licences(inputs) {
  const folders = new Set(
    inputs.flatMap((input) => input.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []),
  );
  return [...folders].sort().flatMap((folder) => {
    const files = fs
      .readdirSync(path.resolve(here, folder))
      .filter((file) => /^(licen[cs]e|notice)(\.\w+)?$/i.test(file));
    return files.map((file) => `${folder.split("node_modules/").at(-1)}\n\n${read(folder, file)}`);
  });
}

const examples = [...examplesIn("examples"), ...examplesIn("../examples")];
const { metafile } = await build({
  absWorkingDir: here,
  entryPoints: [
    { in: "src/main.tsx", out: "app" },
    { in: "src/styles/index.css", out: "app" },
  ],
  outdir,
  bundle: true,
  minify: true,
  metafile: true,
  format: "esm",
  target: "es2023",
  legalComments: "none",
  define: {
    SCRIPT_API: JSON.stringify(describeApi(path.join(here, "../quern.d.ts"))),
    EXAMPLES: JSON.stringify(examples.sort((a, b) => a.name.localeCompare(b.name, "en"))),
  },
});
fs.cpSync(path.join(here, "static"), outdir, { recursive: true });
fs.writeFileSync(
  path.join(outdir, "licenses.txt"),
  licences(Object.keys(metafile.inputs)).join("\n\n"),
);
