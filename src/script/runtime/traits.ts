// Tells a reducer's unusual results from its usual ones. A trait is a kind of value at a place in a
// result, such as a negative number in its second field, or a list of over 64 items.
import { isArray, isObject } from "./native";

/** Only so many parts of a value are looked at. An object with more is a table, not a record. */
const FEW_PARTS = 16;
const DEEPEST = 4;

const enum Kind {
  Undefined,
  Null,
  False,
  True,
  Zero,
  Positive,
  Negative,
  NotFinite,
  EmptyText,
  Text,
  Other,
  /** One more for each doubling beyond FEW_PARTS. */
  Holder,
}
const KINDS = 64;

function kindOf(value: unknown): Kind {
  if (typeof value === "number") {
    if (!Number.isFinite(value)) return Kind.NotFinite;
    return value > 0 ? Kind.Positive : value < 0 ? Kind.Negative : Kind.Zero;
  }
  if (typeof value === "string") return value ? Kind.Text : Kind.EmptyText;
  if (typeof value === "boolean") return value ? Kind.True : Kind.False;
  if (value === undefined) return Kind.Undefined;
  return value === null ? Kind.Null : Kind.Other;
}

function partsOf(value: object): unknown[] {
  if (isArray(value)) return value;
  return value instanceof Map || value instanceof Set ? [...value.values()] : Object.values(value);
}

/** Adds the traits of `value` to `traits`, and returns about how many values it holds. */
export function addTraits(value: unknown, traits: Set<number>, place = 0, depth = 0): number {
  if (!isObject(value) || depth === DEEPEST) {
    traits.add(place * KINDS + kindOf(value));
    return 1;
  }
  const parts = partsOf(value);
  let trait = place * KINDS + Kind.Holder;
  traits.add(trait);
  for (let size = FEW_PARTS; size < parts.length; size *= 2) traits.add(++trait);
  const isRecord = parts.length <= FEW_PARTS && (depth === 0 || !isArray(value));
  let count = 1 + Math.max(parts.length - FEW_PARTS, 0);
  for (let i = 0; i < parts.length && i < FEW_PARTS; i++) {
    const inner = place * (FEW_PARTS + 2) + (isRecord ? i + 2 : 1);
    count += addTraits(parts[i], traits, inner, depth + 1);
  }
  return count;
}
