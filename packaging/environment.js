// The conda environment that Quern is built in, and which of its packages the programs use.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

export const ROOT = path.dirname(import.meta.dirname);
export const BUILD = path.join(ROOT, "build");
export const ENVIRONMENT = fs.realpathSync(path.join(ROOT, ".env/build"));

export const readJson = (...parts) => JSON.parse(fs.readFileSync(path.join(...parts), "utf8"));

/** The lines that a program prints. */
export const run = (program, ...args) =>
  execFileSync(program, args, { encoding: "utf8", maxBuffer: Infinity }).split("\n").filter(Boolean);

const owners = new Map(
  fs.globSync(path.join(ENVIRONMENT, "conda-meta/*.json")).flatMap((file) => {
    const record = readJson(file);
    return record.files.map((owned) => [owned, record]);
  }),
);

/** The path of a file within the environment, with links followed. */
export const within = (file) => path.relative(ENVIRONMENT, fs.realpathSync(file));

/** The packages that have these files, by name. Files from elsewhere have none. */
export function packagesOf(files) {
  const records = new Set(files.flatMap((file) => owners.get(within(file)) ?? []));
  return [...records].sort((a, b) => a.name.localeCompare(b.name, "en"));
}

/** Those of the named shared libraries that come from the environment, and not from the system. */
function librariesNamed(names) {
  const files = [...new Set(names)].map((name) => path.join(ENVIRONMENT, "lib", name));
  return files.filter((file) => fs.existsSync(file));
}

export const directLibraries = (binaries) =>
  librariesNamed(binaries.flatMap((binary) => run("patchelf", "--print-needed", binary)));

export const allLibraries = (binaries) =>
  librariesNamed(run("ldd", ...binaries).flatMap((line) => line.match(/\S+(?= => )/) ?? []));

/** The libraries' headers that went into the programs. Some libraries are nothing else. */
export function includedHeaders() {
  const ninja = (...args) => run("ninja", "-C", BUILD, "-t", ...args);
  const objects = ninja("inputs", "programs").filter((input) => input.endsWith(".o"));
  const lines = [...new Set(ninja("deps", ...objects))].filter((line) => line.startsWith(" "));
  const files = lines.map((line) => path.resolve(BUILD, line.trim()));
  return files.filter((file) => within(file).startsWith("include/"));
}

/** A file of a package's `info` folder, which stays in the conda client's cache. */
export function infoPath(record, name) {
  if (!fs.existsSync(record.extracted_package_dir)) {
    throw new Error(`${record.name} has left conda's package cache. Remove .env/build and try again`);
  }
  return path.join(record.extracted_package_dir, "info", name);
}

/** The versions of a package that a program which was linked with this one can run with. */
export function requirementsFor(record) {
  const file = infoPath(record, "run_exports.json");
  const specs = (fs.existsSync(file) && readJson(file).weak) || [`${record.name} >=${record.version}`];
  return specs.map((spec) => spec.replace(" =*=", " * ")); // rattler-build knows only this spelling.
}
