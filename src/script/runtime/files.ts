// quern.files, quern.sqlite, quern.open and quern.glob. Their native half is in src/files.

import type { Extension } from "./extension";
import { describe } from "./inspect";
import { isArray, native } from "./native";
import type { Source } from "./sources";
import { checkOptions as checkNames } from "./spelling";

const BYTES_AT_ONCE = 1 << 20;
const FORMATS = ["lines", "csv", "tsv", "json", "jsonl", "parquet"];

/** What an option must be, in words and as a test. */
export type Rule = [string, (value: unknown) => boolean];

const isText = (value: unknown): value is string => typeof value === "string";
const isBoolean = (value: unknown): boolean => typeof value === "boolean";
export const isTexts = (value: unknown): value is string[] => isArray(value) && value.every(isText);

export const BOOLEAN: Rule = ["true or false", isBoolean];
const BOOLEAN_OR_NAMES: Rule = ["true, false or a list of names", (v) => isBoolean(v) || isTexts(v)];
export const ENCODING: Rule = ['a name such as "windows-1252"', isText];

const FILE_OPTIONS: Record<string, Rule> = {
  format: [`one of ${FORMATS.join(", ")}`, (v) => isText(v) && FORMATS.includes(v)],
  file: ["true or the name of a field", (v) => isBoolean(v) || isText(v)],
  encoding: ENCODING,
  separator: ["one ASCII character", (v) => isText(v) && /^[\t !#-~]$/.test(v)],
  decimal: ['"." or ","', (v) => v === "." || v === ","],
  header: BOOLEAN_OR_NAMES,
  text: BOOLEAN_OR_NAMES,
  require: ["a list of names", isTexts],
  skipBadRows: BOOLEAN,
  split: BOOLEAN,
};

export function checkOptions(
  given: unknown,
  rules: Record<string, Rule>,
  owner: string,
): Record<string, unknown> {
  const options = checkNames(given, Object.keys(rules), owner);
  const entries = Object.entries(options).filter(([, value]) => value !== undefined);
  for (const [name, value] of entries) {
    const [wanted, test] = rules[name];
    if (!test(value)) {
      throw new TypeError(`the ${name} of ${owner} must be ${wanted}, not ${describe(value)}`);
    }
  }
  return Object.fromEntries(entries);
}

function toText(value: unknown, what: string, owner: string): string {
  if (isText(value)) return value;
  throw new TypeError(`${owner} takes ${what}, not ${describe(value)}`);
}

export function toPatterns(value: unknown, owner: string): string[] {
  if (isTexts(value)) return [...value];
  return [toText(value, "a path, a glob or a list of them", owner)];
}

function filesSource(patterns: unknown, given: unknown): Source {
  const paths = toPatterns(patterns, "quern.files");
  const options = checkOptions(given, FILE_OPTIONS, "quern.files");
  return { kind: "extension", name: "files", options: { paths, ...options } };
}

function sqliteSource(path: unknown, table: unknown): Source {
  const options = {
    path: toText(path, "the path of a database", "quern.sqlite"),
    table: toText(table, "the name of a table after the path", "quern.sqlite"),
  };
  return { kind: "extension", name: "sqlite", options };
}

class OpenFile {
  readonly size: number;

  constructor(
    readonly path: string,
    private readonly encoding: unknown,
  ) {
    this.size = native.call("openFile", path) as number;
  }

  /** The bytes on disk. The arguments are those of `slice`. */
  bytes(start = 0, end = this.size): Uint8Array {
    const place = (offset: number): number =>
      Math.min(Math.max((Math.trunc(offset) || 0) + (offset < 0 ? this.size : 0), 0), this.size);
    const first = place(start);
    const bytes = new Uint8Array(Math.max(place(end) - first, 0));
    for (let at = 0; at < bytes.length; at += BYTES_AT_ONCE) {
      const length = Math.min(bytes.length - at, BYTES_AT_ONCE);
      const part = native.call("readBytes", { path: this.path, start: first + at, length }) as string;
      for (let i = 0; i < part.length; i++) bytes[at + i] = part.charCodeAt(i);
    }
    return bytes;
  }

  text(): string {
    return [...this.chunks()].join("");
  }

  *lines(): Generator<string> {
    for (const chunk of this.chunks()) {
      const lines = chunk.split("\n");
      if (chunk.endsWith("\n")) lines.pop();
      for (const line of lines) yield line.endsWith("\r") ? line.slice(0, -1) : line;
    }
  }

  [Symbol.iterator](): Generator<string> {
    return this.lines();
  }

  private *chunks(): Generator<string> {
    const handle = native.call("openLines", { path: this.path, encoding: this.encoding });
    try {
      for (let chunk; (chunk = native.call("readLines", handle) as string) !== ""; ) yield chunk;
    } finally {
      native.call("closeLines", handle);
    }
  }
}

function open(path: unknown, given: unknown): OpenFile {
  const { encoding } = checkOptions(given, { encoding: ENCODING }, "quern.open");
  return new OpenFile(toText(path, "a path", "quern.open"), encoding);
}

function glob(patterns: unknown): unknown {
  return native.call("glob", toPatterns(patterns, "quern.glob"));
}

export const files: Extension = {
  sources: { files: filesSource, sqlite: sqliteSource },
  functions: { open, glob },
};
