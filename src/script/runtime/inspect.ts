// Values as text for people, laid out as Node's console does.

import { isArray, isObject } from "./native";

const MAX_ITEMS = 100;
const MAX_CHARACTERS = 10_000;
const WIDTH = 80;
const MAX_COLUMNS = 12;
/** An object shares one line with at most this many levels below it. */
const LEVELS_ON_A_LINE = 2;

const more = (count: number, noun: string): string =>
  `... ${String(count)} more ${noun}${count > 1 ? "s" : ""}`;

function quote(text: string): string {
  const mark = ["'", '"', "`"].find((each) => !text.includes(each)) ?? "'";
  const escaped = JSON.stringify(text)
    .slice(1, -1)
    .replace(/\\(?:u00(..)|(.))/g, (whole, code?: string, letter?: string) => {
      if (code !== undefined) return `\\x${code.toUpperCase()}`;
      return letter === '"' ? letter : whole;
    });
  return mark + escaped.replaceAll(mark, `\\${mark}`) + mark;
}

function scalar(value: unknown, indent: number, width: number): string {
  if (typeof value === "bigint") return `${String(value)}n`;
  if (typeof value !== "string") return Object.is(value, -0) ? "-0" : String(value);
  const cut = value.length - MAX_CHARACTERS;
  const text = value.slice(0, MAX_CHARACTERS);
  const lines = text.length > Math.max(16, width - indent - 4) ? text.split(/(?<=\n)/) : [text];
  return lines.map(quote).join(" +\n  ") + (cut > 0 ? more(cut, "character") : "");
}

function className(value: object): string {
  const prototype: unknown = Object.getPrototypeOf(value);
  if (prototype === null) return "[Object: null prototype]";
  const { constructor } = prototype as { constructor?: unknown };
  return typeof constructor === "function" ? constructor.name : "Object";
}

/** With only the script's frames. Quern's own code has no name. */
function stackOf(error: Error): string {
  const frames = String(error.stack)
    .split("\n")
    .filter((line) => /^ {4}at .*:\d+:\d+\)?$/.test(line) && !line.includes("<anonymous>:"));
  return frames.length > 0 ? [String(error), ...frames].join("\n") : `[${String(error)}]`;
}

/** What stands for an object that is more than its members. */
function caption(value: object, withStack: boolean): string | undefined {
  if (value instanceof Date) return isNaN(value.getTime()) ? "Invalid Date" : value.toISOString();
  if (value instanceof RegExp) return String(value);
  if (value instanceof Error) return withStack ? stackOf(value) : `[${String(value)}]`;
  if (value instanceof Number || value instanceof Boolean) {
    return `[${className(value)}: ${String(value)}]`;
  }
  if (typeof value !== "function") return undefined;
  if (/^class\b/.test(String(value))) return `[class ${value.name || "(anonymous)"}]`;
  return `[${className(value)}${value.name ? `: ${value.name}` : " (anonymous)"}]`;
}

/** Sets the short entries of a long list in columns, about as wide as they are tall. */
function inColumns(all: string[], cut: boolean, indent: number, numeric: boolean): string[] {
  const cells = cut ? all.slice(0, -1) : all;
  const widest = Math.max(...cells.map((cell) => cell.length)) + 2;
  const total = cells.reduce((sum, cell) => sum + cell.length + 2, 0);
  if (3 * widest + indent >= WIDTH || (total / widest <= 5 && widest > 8)) return all;
  const typical = Math.max(widest - 3 - Math.sqrt(widest - total / all.length), 1);
  const columns = Math.min(
    Math.round(Math.sqrt((2.5 * cells.length) / typical)),
    Math.floor((WIDTH - indent) / widest),
    MAX_COLUMNS,
  );
  if (columns <= 1) return all;
  const widths = new Array<number>(columns).fill(0);
  cells.forEach((cell, i) => (widths[i % columns] = Math.max(widths[i % columns], cell.length)));
  const lines = [];
  for (let first = 0; first < cells.length; first += columns) {
    const padded = cells.slice(first, first + columns).map((cell, i) => {
      return numeric ? `${cell.padStart(widths[i])}, ` : `${cell}, `.padEnd(widths[i] + 2);
    });
    lines.push(padded.join("").replace(/, *$/, ""));
  }
  return [...lines, ...all.slice(cells.length)];
}

class Printer {
  private readonly parents: unknown[] = [];
  /** The objects that hold themselves. */
  private readonly cycles: unknown[] = [];
  private latestLevel = 0;

  constructor(
    private readonly depth: number,
    private readonly width: number,
  ) {}

  print(value: unknown): string {
    const level = this.parents.length;
    if (!isObject(value) && typeof value !== "function") return scalar(value, 2 * level, this.width);
    if (this.parents.includes(value)) {
      if (!this.cycles.includes(value)) this.cycles.push(value);
      return `[Circular *${String(this.cycles.indexOf(value) + 1)}]`;
    }
    const name = className(value);
    const list = isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
    const size = list ? (value as unknown[]).length : this.sizeOf(value);
    const names = this.namesOf(value, list);
    const title = caption(value, this.width !== Infinity);
    const plain = name === "Object" || name === "Array";
    const prefix = title ?? (plain ? "" : size === undefined ? name : `${name}(${String(size)})`);
    const start = (prefix && `${prefix} `) + (list ? "[" : "{");
    const end = list ? "]" : "}";
    if (!size && names.length === 0) return title ?? start + end;
    if (level > this.depth) return name.startsWith("[") ? name : `[${name}]`;

    this.parents.push(value);
    this.latestLevel = level;
    const parts = [...this.items(value, list), ...names.map((key) => this.member(value, key))];
    this.parents.pop();
    const cycle = this.cycles.indexOf(value) + 1;
    const head = (cycle > 0 ? `<ref *${String(cycle)}> ` : "") + start;
    return this.layOut(head, parts, end, list ? (value as unknown[]) : undefined);
  }

  private sizeOf(value: object): number | undefined {
    return value instanceof Map || value instanceof Set ? value.size : undefined;
  }

  private namesOf(value: object, list: boolean): (string | symbol)[] {
    if (list && (value as unknown[]).length > MAX_ITEMS) return [];
    return Reflect.ownKeys(value).filter(
      (name) =>
        Object.prototype.propertyIsEnumerable.call(value, name) &&
        !(list && typeof name === "string" && /^\d+$/.test(name)),
    );
  }

  private items(value: object, list: boolean): string[] {
    const parts: string[] = [];
    let left = 0;
    if (list) {
      const items = value as unknown[];
      let at = 0;
      while (at < items.length && parts.length < MAX_ITEMS) {
        const first = at;
        while (at < items.length && !(at in items)) at++;
        const holes = `<${String(at - first)} empty item${at - first > 1 ? "s" : ""}>`;
        parts.push(at > first ? holes : this.print(items[at++]));
      }
      left = items.length - at;
    } else if (value instanceof Map || value instanceof Set) {
      for (const [key, item] of value.entries()) {
        if (parts.length === MAX_ITEMS) break;
        parts.push((value instanceof Map ? `${this.print(key)} => ` : "") + this.print(item));
      }
      left = value.size - parts.length;
    }
    return left > 0 ? [...parts, more(left, "item")] : parts;
  }

  private member(value: object, name: string | symbol): string {
    const field = Object.getOwnPropertyDescriptor(value, name) ?? {};
    const label = typeof name === "symbol" || /^[A-Za-z_]\w*$/.test(name) ? String(name) : quote(name);
    if ("value" in field) return `${label}: ${this.print(field.value)}`;
    return `${label}: [${[field.get && "Getter", field.set && "Setter"].filter(Boolean).join("/")}]`;
  }

  private layOut(start: string, parts: string[], end: string, list?: unknown[]): string {
    const line = `${start} ${parts.join(", ")} ${end}`;
    if (this.width === Infinity) return line;
    const level = this.parents.length;
    let lines = parts;
    if (list && parts.length > 6) {
      const numeric = parts.every((_, i) => ["number", "bigint"].includes(typeof list[i]));
      lines = inColumns(parts, parts.length > MAX_ITEMS, 2 * level, numeric);
    }
    const fits = line.length + 2 * level + 9 <= WIDTH && !line.includes("\n");
    if (fits && lines === parts && this.latestLevel - level <= LEVELS_ON_A_LINE) return line;
    return `${start}\n  ${lines.join(",\n").replaceAll("\n", "\n  ")}\n${end}`;
  }
}

/** Objects nested more than `depth` deep show only their class. */
export function inspect(value: unknown, depth = 2): string {
  return new Printer(depth, WIDTH).print(value);
}

/** One line of at most about `limit` characters. */
export function describe(value: unknown, limit = 100): string {
  const text = new Printer(4, Infinity).print(value);
  return text.length > limit ? `${text.slice(0, limit)}…` : text;
}
