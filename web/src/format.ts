// Numbers and times as text. Times are on the store's wall clock, which is written as UTC.

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 4 });
const small = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const share = new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1 });

export const number = (n: number) => (Math.abs(n) < 1 ? small : whole).format(n);
export const compact = (n: number) => short.format(n);
export const percent = (n: number) => share.format(n);
export const plural = (n: number, noun: string, nouns = `${noun}s`) =>
  `${number(n)} ${n === 1 ? noun : nouns}`;

export function bytes(n: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(n, 1)) / 10));
  return `${number(Number((n / 1024 ** power).toPrecision(power ? 3 : 4)))} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

export function duration(seconds: number): string {
  const units: [number, string][] = [
    [86400, "d"],
    [3600, "h"],
    [60, "min"],
    [1, "s"],
  ];
  const [size, unit] = units.find(([size]) => seconds >= size) ?? [0.001, "ms"];
  const count = seconds / size;
  return `${Number(count.toFixed(count < 10 ? 1 : 0))} ${unit}`;
}

export const day = (ms: number) => new Date(ms).toISOString().slice(0, 10);
export const moment = (ms: number) => new Date(ms).toISOString().slice(0, 19).replace("T", " ");

/** A real instant, on the reader's own clock. */
export function localTime(ms: number): string {
  const date = new Date(ms);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(
    [],
    today ? { timeStyle: "medium" } : { dateStyle: "medium", timeStyle: "short" },
  );
}

/** Any value of a result, as a short name for a chart or a list. */
export function label(value: unknown): string {
  if (Array.isArray(value)) return value.map(label).join(", ");
  if (value === null || value === undefined) return "(none)";
  return typeof value === "object" ? JSON.stringify(value) : String(value) || "(empty)";
}

/** A script's opening comment, or else the start of what main() returns. */
export function summarize(script: string): string {
  const text =
    script.match(/^\s*\/\/ *(.+)/)?.[1] ?? script.replace(/^[^]*?\bmain\s*\(\)[^]*?\breturn\b/, "");
  return (
    text
      .slice(0, 400)
      .replace(/\s+\./g, ".")
      .replace(/;?\s*}\s*$/, "")
      .replace(/\s+/g, " ")
      .trim() || "(empty)"
  );
}
