// The third-party notices, made of the packages' own licence files.
import fs from "node:fs";
import path from "node:path";

import { BUILD, ENVIRONMENT, infoPath, readJson, ROOT } from "./environment.js";

const RULE = "=".repeat(80);

function section(title, files) {
  const texts = new Set(files.map((file) => fs.readFileSync(file, "utf8").trim()));
  return [`${RULE}\n${title}\n${RULE}`, ...texts].join("\n\n");
}

function condaSection(record) {
  const files = [
    ...fs.globSync(infoPath(record, "licenses/**")),
    ...record.files.filter((file) => file.startsWith("share/licenses/")).map((file) => path.join(ENVIRONMENT, file)),
  ].filter((file) => fs.statSync(file).isFile());
  // SQLite's "blessing" dedicates it to the public domain.
  if (files.length === 0 && record.license !== "blessing") throw new Error(`${record.name} has no licence file`);
  const { home } = readJson(infoPath(record, "about.json"));
  const title = `${record.name} ${record.version}, conda-forge build ${record.build}`;
  return section(`${title}\nLicence: ${record.license}\nSource: ${home}`, files.sort());
}

function npmSection(name) {
  const folder = path.join(ROOT, "node_modules", name);
  const { version, license } = readJson(folder, "package.json");
  return section(`${name} ${version}, from npm\nLicence: ${license}`, [path.join(folder, "LICENSE")]);
}

/** The notices for these conda packages, and for the npm packages in the worker and the console. */
export function notices(records) {
  const sections = [
    "Quern contains the software below, each under its own licence.",
    ...records.map(condaSection),
    ...Object.keys(readJson(ROOT, "package.json").dependencies).map(npmSection),
    section("The web console's packages, from npm", [path.join(BUILD, "bin/quern-console/licenses.txt")]),
  ];
  return sections.join("\n\n\n") + "\n";
}
