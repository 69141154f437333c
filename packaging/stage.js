// Lays the built programs out as they are installed: node packaging/stage.js bundle|conda FOLDER
//
//   bin/quern      a link to lib/quern/quern
//   lib/quern      what build/bin has; in a bundle also lib/, with the shared libraries
//   share/quern    the manual, the examples and the licences
//
// For conda, FOLDER gets a recipe for rattler-build, and the layout is in FOLDER/files.
import fs from "node:fs";
import path from "node:path";

import * as environment from "./environment.js";
import { notices } from "./notices.js";

const { BUILD, ENVIRONMENT, ROOT, packagesOf, run } = environment;
const DOCUMENTS = ["README.md", "CHANGELOG.md", "LICENSE", "NOTICE.md", "quern.d.ts", "docs", "examples"];
const NEUTRAL_PREFIX = "/opt/quern";

const built = fs.globSync(path.join(BUILD, "bin/quern*")).filter((file) => !/-(tests|fuzz)$/.test(file));
// The time zones and certificates are links into the environment.
const links = built.filter((file) => fs.lstatSync(file).isSymbolicLink());
const binaries = built.filter(
  (file) => fs.lstatSync(file).isFile() && fs.readFileSync(file).toString("latin1", 0, 4) === "\x7fELF",
);
const linkedData = links.flatMap((link) => [link, ...fs.globSync(path.join(link, "*"))]);

/** Returns the folder of the programs. */
function layOut(prefix, libraryPath, contained) {
  const [bin, programs, share] = ["bin", "lib/quern", "share/quern"].map((name) => path.join(prefix, name));
  for (const folder of [bin, programs, share]) fs.mkdirSync(folder, { recursive: true });
  fs.symlinkSync("../lib/quern/quern", path.join(bin, "quern"));
  run("cp", "-R", ...built.filter((file) => !links.includes(file)), programs);
  for (const binary of binaries) {
    run("patchelf", "--force-rpath", "--set-rpath", libraryPath, path.join(programs, path.basename(binary)));
  }
  run("cp", "-R", ...DOCUMENTS.map((name) => path.join(ROOT, name)), share);
  const text = notices(packagesOf([...contained, ...environment.includedHeaders()]));
  fs.writeFileSync(path.join(share, "THIRD_PARTY_NOTICES.txt"), text);
  return programs;
}

// Conda writes the environment's path into libraries, and OpenSSL loads settings and code from it.
// On another machine anyone might own that path. Each C string keeps its length, by padding.
function withNeutralPrefix(bytes) {
  for (let start = bytes.indexOf(ENVIRONMENT); start >= 0; start = bytes.indexOf(ENVIRONMENT, start)) {
    const end = bytes.indexOf(0, start);
    const text = bytes.toString("utf8", start, end).replaceAll(ENVIRONMENT, NEUTRAL_PREFIX);
    bytes.fill(0, start, end).write(text, start);
  }
  return bytes;
}

function bundle(prefix) {
  const libraries = environment.allLibraries(binaries);
  const programs = layOut(prefix, "$ORIGIN/lib", [...libraries, ...linkedData]);
  run("cp", "-RL", ...links, programs);
  fs.mkdirSync(path.join(programs, "lib"));
  for (const library of libraries) {
    const copy = path.join(programs, "lib", path.basename(library));
    fs.writeFileSync(copy, withNeutralPrefix(fs.readFileSync(library)));
  }
}

function conda(folder) {
  const programs = layOut(path.join(folder, "files"), "$ORIGIN/..", []);
  for (const link of links) {
    fs.symlinkSync(path.join("../..", environment.within(link)), path.join(programs, path.basename(link)));
  }
  const requirements = [
    "__glibc >=2.28",
    ...packagesOf(environment.directLibraries(binaries)).flatMap(environment.requirementsFor),
    ...packagesOf(linkedData).map((record) => record.name),
  ];
  const recipe = fs.readFileSync(path.join(import.meta.dirname, "recipe.yaml"), "utf8");
  fs.writeFileSync(path.join(folder, "recipe.yaml"), recipe.replace("run: []", `run: ${JSON.stringify(requirements)}`));
}

const [kind, folder] = process.argv.slice(2);
({ bundle, conda })[kind](folder);
