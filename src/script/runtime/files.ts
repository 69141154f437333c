// quern.files, quern.sqlite, quern.open and quern.glob. Their native half is in src/files.

import type { Extension } from "./extension";
import { describe } from "./inspect";
import { isArray, native } from "./native";
import { Options } from "./options";
import type { Source } from "./sources";

const BYTES_AT_ONCE = 1 << 20;
const FORMATS = ["lines", "csv", "tsv", "json", "jsonl", "parquet"];
const FILE_OPTIONS = [
  ...["format", "file", "encoding", "separator", "decimal", "header", "text", "require"],
  ...["skipBadRows", "split", "flags"],
];

const isText = (value: unknown): value is string => typeof value === "string";
export const isTexts = (value: unknown): value is string[] => isArray(value) && value.every(isText);

/** The options that say how a file's text is spelled. */
export function textOptions(it: Options): object {
  if (it.has("separator") && !/^[\t !#-~]$/.test(it.text("separator"))) {
    it.fail("separator", "one ASCII character");
  }
  return it.given(["separator", "encoding"], (name) => it.text(name));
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
  const it = new Options(given, FILE_OPTIONS, "quern.files");
  const isFlag = (name: string): boolean => typeof it.get(name) === "boolean";
  const options = {
    paths,
    ...textOptions(it),
    ...it.given(["format"], (name) => it.choice(name, FORMATS)),
    ...it.given(["decimal"], (name) => it.choice(name, [".", ","])),
    ...it.given(["header", "text"], (name) => (isFlag(name) ? it.flag(name) : it.names(name))),
    file: isText(it.get("file")) ? it.text("file") : it.flag("file"),
    require: it.names("require"),
    skipBadRows: it.flag("skipBadRows"),
    split: it.flag("split", true),
    // For `quern mine`, whose messages name its flags.
    flags: it.flag("flags"),
  };
  return { kind: "extension", name: "files", options };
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
  const it = new Options(given, ["encoding"], "quern.open");
  const encoding = it.has("encoding") ? it.text("encoding") : undefined;
  return new OpenFile(toText(path, "a path", "quern.open"), encoding);
}

function glob(patterns: unknown): unknown {
  return native.call("glob", toPatterns(patterns, "quern.glob"));
}

export const files: Extension = {
  sources: { files: filesSource, sqlite: sqliteSource },
  functions: { open, glob },
};
