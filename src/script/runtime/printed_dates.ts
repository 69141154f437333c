// JSON.stringify takes longer over one Date than over all the rest of a usual row.

import { dateHooks } from "./dates";
import { isObject } from "./native";

const METHODS = ["toJSON", "toISOString", "valueOf"] as const;
const [toJSON, toISOString, valueOf] = METHODS.map((name): unknown => Reflect.get(Date.prototype, name));

function isPlain(value: unknown): value is Record<string, unknown> {
  return isObject(value) && Object.getPrototypeOf(value) === Object.prototype && !("toJSON" in value);
}

function isUsualDate(value: unknown): value is Date {
  return (
    value instanceof Date &&
    value.toJSON === toJSON &&
    value.toISOString === toISOString &&
    value.valueOf === valueOf &&
    !isNaN(value.valueOf())
  );
}

/** The fields that are worth looking at in rows like this one. */
export function dateFields(row: unknown): string[] {
  if (!isPlain(row)) return [];
  return Object.keys(row).filter((name) => isUsualDate(Object.getOwnPropertyDescriptor(row, name)?.value));
}

/** A row with the same JSON. */
export function withDatesAsText(row: unknown, fields: string[]): unknown {
  if (!isPlain(row)) return row;
  const copy = { ...row };
  for (const name of fields) {
    const value = copy[name];
    if (isUsualDate(value)) copy[name] = dateHooks.toISOString(value.valueOf());
  }
  return copy;
}
