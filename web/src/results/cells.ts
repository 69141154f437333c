import { moment, number } from "../format";
import type { Column } from "./columns";

const LONGEST = 300;
const NOT_A_QUANTITY = /(^|[._$])(id|year|zip|code)$/i;

export function cellText(value: unknown, column: Column): string {
  if (value === undefined) return "";
  if (typeof value === "number") {
    if (column.kind === "time") return moment(value).replace(" 00:00:00", "");
    return column.isKey || NOT_A_QUANTITY.test(column.name) ? String(value) : number(value);
  }
  return (typeof value === "string" ? value : JSON.stringify(value)).slice(0, LONGEST);
}

/** The rows in order of a column: numbers, then text, and last whatever is missing. */
export function sortRows(rows: unknown[], column: Column, descending: boolean): unknown[] {
  const numbers: [number, unknown][] = [];
  const texts: [string, unknown][] = [];
  const missing: unknown[] = [];
  for (const row of rows) {
    const value = column.read(row);
    if (value === null || value === undefined) missing.push(row);
    else if (typeof value === "number") numbers.push([value, row]);
    else
      texts.push([(typeof value === "string" ? value : JSON.stringify(value)).toLowerCase(), row]);
  }
  const sign = descending ? -1 : 1;
  const sorted = [numbers, texts].map((pairs) =>
    pairs.sort(([a], [b]) => (a < b ? -sign : a > b ? sign : 0)),
  );
  if (descending) sorted.reverse();
  return sorted
    .flat()
    .map(([, row]) => row)
    .concat(missing);
}
