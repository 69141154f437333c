// Reads an object of options, with a message for each mistake.

import { DAY } from "./dates";
import { describe } from "./inspect";
import { isArray, isObject } from "./native";
import { nearest } from "./spelling";

const UNITS: [pattern: RegExp, name: string, milliseconds: number][] = [
  [/^(w|weeks?)$/, "w", 7 * DAY],
  [/^(d|days?)$/, "d", DAY],
  [/^(h|hours?)$/, "h", 3_600_000],
  [/^(m|mins?|minutes?)$/, "m", 60_000],
  [/^(s|secs?|seconds?)$/, "s", 1000],
  [/^(ms|milliseconds?)$/, "ms", 1],
];

export function formatDuration(milliseconds: number): string {
  if (milliseconds === Infinity) return "unlimited";
  const unit = UNITS.slice(1).find(([, , size]) => milliseconds > 0 && milliseconds % size === 0);
  return unit ? `${String(milliseconds / unit[2])}${unit[1]}` : `${String(milliseconds)}ms`;
}

export class Options {
  readonly owner: string;
  readonly #given: Record<string, unknown>;

  constructor(given: unknown, names: readonly string[], owner: string) {
    const options = given ?? {};
    if (!isObject(options) || isArray(options)) {
      throw new TypeError(`${owner} takes an object of options, not ${describe(given)}`);
    }
    const unknown = Object.keys(options).find((name) => !names.includes(name));
    if (unknown !== undefined) {
      throw new TypeError(
        `${owner} has no option "${unknown}". Did you mean "${nearest(unknown, names) ?? ""}"? ` +
          `It takes ${names.join(", ")}`,
      );
    }
    this.owner = owner;
    this.#given = options;
  }

  /** Null counts as not given. */
  get(name: string): unknown {
    return this.#given[name] ?? undefined;
  }

  has(name: string): boolean {
    return this.get(name) !== undefined;
  }

  fail(name: string, wanted: string, value = this.get(name)): never {
    throw new TypeError(`${this.owner}: ${name} must be ${wanted}, not ${describe(value)}`);
  }

  /** Those of the options that were given, each as `read` gives it. */
  given<T>(names: readonly string[], read: (name: string) => T): Partial<Record<string, T>> {
    return Object.fromEntries(names.filter((name) => this.has(name)).map((name) => [name, read(name)]));
  }

  /** One item stands for a list of it. */
  list(name: string): unknown[] {
    const value = this.get(name) ?? [];
    return isArray(value) ? Array.from(value) : [value];
  }

  names(name: string): string[] {
    const items = this.list(name);
    return items.every((item) => typeof item === "string") ? items : this.fail(name, "a list of names");
  }

  text(name: string, usual = ""): string {
    const value = this.get(name) ?? usual;
    return typeof value === "string" ? value : this.fail(name, "a string");
  }

  flag(name: string, usual = false): boolean {
    const value = this.get(name) ?? usual;
    return typeof value === "boolean" ? value : this.fail(name, "true or false");
  }

  count(name: string, usual: number, least: number, most = Infinity): number {
    const value = this.get(name) ?? usual;
    const whole = typeof value === "number" && Math.floor(value) === value;
    if (whole && value >= least && value <= most) return value;
    const limit = most === Infinity ? "up" : `to ${String(most)}`;
    return this.fail(name, `a whole number from ${String(least)} ${limit}`);
  }

  fraction(name: string): number {
    const value = this.get(name);
    return typeof value === "number" && value >= 0 && value <= 1 ? value : this.fail(name, "from 0 to 1");
  }

  /** The first word is the default. */
  choice<Word extends string>(name: string, words: readonly Word[]): Word {
    const value = this.get(name) ?? words[0];
    const word = words.find((other) => other === value);
    if (word !== undefined) return word;
    const hint = typeof value === "string" ? ` Did you mean "${nearest(value, words) ?? ""}"?` : "";
    throw new RangeError(
      `${this.owner}: ${name} cannot be ${describe(value)}.${hint} It takes ${words.join(", ")}`,
    );
  }

  /** In milliseconds. */
  duration(name: string, usual: number): number {
    const value = this.get(name) ?? usual;
    if (typeof value === "number" && value >= 0) return value;
    if (value === "0") return 0;
    const parts = typeof value === "string" && /^(\d*\.?\d+) ?([a-z]+)$/.exec(value.toLowerCase());
    const unit = parts && UNITS.find(([pattern]) => pattern.test(parts[2]));
    if (parts && unit) return Math.round(Number(parts[1]) * unit[2]);
    return this.fail(name, 'a duration such as "30m" or "7d", or milliseconds');
  }
}
