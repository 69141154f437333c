// Values as text for people, in the manner of Node's console.

import { isArray, isObject } from "./native";

const MAX_ITEMS = 100;
const LINE_WIDTH = 72;

function quote(text: string): string {
  const escaped = JSON.stringify(text).slice(1, -1).replaceAll('\\"', '"');
  if (!text.includes("'")) return `'${escaped}'`;
  return text.includes('"') ? `'${escaped.replaceAll("'", "\\'")}'` : `"${escaped}"`;
}

function primitive(value: unknown): string {
  if (typeof value === "string") return quote(value);
  if (typeof value === "bigint") return `${String(value)}n`;
  if (typeof value === "function") {
    return value.name ? `[Function: ${value.name}]` : "[Function (anonymous)]";
  }
  return Object.is(value, -0) ? "-0" : String(value);
}

function className(value: object): string {
  const prototype: unknown = Object.getPrototypeOf(value);
  if (!isObject(prototype)) return "[Object: null prototype]";
  return typeof prototype.constructor === "function" ? prototype.constructor.name : "Object";
}

function entries(value: object, show: (item: unknown) => string): string[] {
  const capped = <T>(items: T[], print: (item: T) => string): string[] => {
    const printed = Array.from(items.slice(0, MAX_ITEMS), print);
    const more = items.length - MAX_ITEMS;
    return more > 0 ? [...printed, `... ${String(more)} more item${more > 1 ? "s" : ""}`] : printed;
  };
  if (isArray(value)) return capped(value, show);
  if (value instanceof Set) return capped([...(value as Set<unknown>)], show);
  if (value instanceof Map) {
    const pairs = [...(value as Map<unknown, unknown>)];
    return capped(pairs, ([key, item]) => `${show(key)} => ${show(item)}`);
  }
  return Object.keys(value).map((name) => {
    const field = Object.getOwnPropertyDescriptor(value, name) ?? {};
    const label = /^[A-Za-z_]\w*$/.test(name) ? name : quote(name);
    return `${label}: ${"value" in field ? show(field.value) : "[Getter]"}`;
  });
}

/** Objects nested more than `depth` deep show only their class. */
export function inspect(value: unknown, depth = 2, parents: unknown[] = []): string {
  if (!isObject(value)) return primitive(value);
  if (value instanceof Date) return isNaN(value.getTime()) ? "Invalid Date" : value.toISOString();
  if (value instanceof RegExp || value instanceof Error) return String(value);
  if (parents.includes(value)) return "[Circular]";
  const name = className(value);
  if (parents.length > depth) return `[${name}]`;
  const sized = value instanceof Map || value instanceof Set;
  const prefix = sized ? `${name}(${String(value.size)}) ` : `${name} `;
  const [open, close] = isArray(value) ? "[]" : "{}";
  const start = (name === "Object" || name === "Array" ? "" : prefix) + open;
  const parts = entries(value, (item) => inspect(item, depth, [...parents, value]));
  if (parts.length === 0) return start + close;
  const line = parts.join(", ");
  if (line.length + 2 * parents.length <= LINE_WIDTH && !line.includes("\n")) {
    return `${start} ${line} ${close}`;
  }
  return `${start}\n  ${parts.join(",\n").replaceAll("\n", "\n  ")}\n${close}`;
}

/** One line of at most about `limit` characters, for an error message. */
export function describe(value: unknown, limit = 100): string {
  const text = inspect(value, 4).replace(/\n */g, " ");
  return text.length > limit ? `${text.slice(0, limit)}…` : text;
}
