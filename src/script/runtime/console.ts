// console.log and its kin. They never alter a result.

import { inspect } from "./inspect";
import { native } from "./native";

let quiet = false;

export const isQuiet = (): boolean => quiet;

/** Runs callbacks again without their logs or their counts. */
export function quietly<T>(work: () => T): T {
  quiet = true;
  try {
    return work();
  } finally {
    quiet = false;
  }
}

function show(value: unknown): string {
  return typeof value === "string" ? value : inspect(value);
}

function substitute(directive: string, value: unknown): string {
  switch (directive) {
    case "%s":
      return show(value);
    case "%d":
      return inspect(Number(value));
    case "%i":
      return inspect(parseInt(show(value)));
    case "%f":
      return inspect(parseFloat(show(value)));
    case "%j":
      return JSON.stringify(value);
    case "%c":
      return "";
    default:
      return inspect(value, 4);
  }
}

function format(values: unknown[]): string {
  const [first, ...rest] = values;
  if (typeof first !== "string" || rest.length === 0) return values.map(show).join(" ");
  const text = first.replace(/%[%sdifjcoO]/g, (directive) => {
    if (directive === "%%") return "%";
    return rest.length > 0 ? substitute(directive, rest.shift()) : directive;
  });
  return [text, ...rest.map(show)].join(" ");
}

function log(...values: unknown[]): void {
  if (quiet || !native.wantsLog()) return;
  try {
    native.log(format(values));
  } catch (error) {
    native.log(`[cannot print: ${inspect(error)}]`);
  }
}

const ignore = (): undefined => undefined;

export const consoleFunctions = {
  log,
  info: log,
  debug: log,
  warn: log,
  error: log,
  trace: log,
  dir: (value: unknown, options?: { depth?: number | null }) => {
    log(inspect(value, options?.depth === null ? Infinity : options?.depth));
  },
  table: log,
  group: log,
  groupEnd: ignore,
  // The clock is frozen.
  time: ignore,
  timeEnd: ignore,
  assert: (holds: unknown, ...values: unknown[]) => {
    if (!holds) log(`Assertion failed${values.length > 0 ? `: ${format(values)}` : ""}`);
  },
};
