// Rows of labels and numbers: lines if a label is a time, and otherwise bars.

import { label } from "../format";
import { cellText } from "../results/cells";
import type { Column } from "../results/columns";
import { allHave, type Chart } from "./chart";
import { bars, lines } from "./series";

const MOST_LABELS = 3;

const instant = (value: unknown) =>
  typeof value === "string" ? Date.parse(value.replace(/(T[^Z]*)$/, "$1Z")) : (value as number);

function text(row: unknown, columns: Column[], separator = " · "): string {
  return columns
    .map((column) =>
      column.kind === "time" ? cellText(column.read(row), column) : label(column.read(row)),
    )
    .join(separator);
}

export function measures(rows: unknown[], columns: Column[]): Chart | undefined {
  const numbers = columns.filter(({ kind, isKey }) => kind === "number" && !isKey);
  // Mined items go by their names, if they have any.
  const hasNames = ({ name }: Column) =>
    columns.some((other) => other.name === (name === "items" ? "names" : `${name}_names`));
  const labels = columns.filter((column) => !numbers.includes(column) && !hasNames(column));
  // In rows such as {hour, events}, the first number says where the others belong.
  if (labels.length === 0 && rows.length > 1) labels.push(...numbers.splice(0, 1));
  if (numbers.length === 0 || labels.length === 0 || labels.length > MOST_LABELS) return undefined;

  const choice = { label: "Show", options: numbers.map(({ name }) => name) };
  const valueOf = (row: unknown, chosen: number) =>
    (numbers[chosen].read(row) ?? null) as number | null;
  const title = (chosen: number) =>
    labels[0].isKey
      ? `The ${numbers[chosen].name} of each group.`
      : `${numbers[chosen].name} by ${labels.map(({ name }) => name).join(" and ")}.`.replace(
          /^./,
          (letter) => letter.toUpperCase(),
        );
  const seriesOf = (row: unknown, others: Column[], chosen: number) =>
    text(row, others) || numbers[chosen].name;
  // A chart adds nothing up, so rows with the same labels would hide each other.
  const distinct = new Set(rows.map((row) => text(row, labels))).size === rows.length;

  const time = labels.find(({ kind }) => kind === "time" || kind === "date");
  if (time && distinct) {
    const others = labels.filter((column) => column !== time);
    const points = (chosen: number) =>
      rows
        .map((row) => ({
          place: instant(time.read(row)),
          series: seriesOf(row, others, chosen),
          value: valueOf(row, chosen),
        }))
        .filter(({ place }) => Number.isFinite(place));
    return { kind: "Line", choice, draw: (_look, chosen) => lines(points(chosen), title(chosen)) };
  }

  const isRule = allHave(rows, { antecedent: "array", consequent: "array" });
  const grouped =
    distinct &&
    !isRule &&
    labels.length === 2 &&
    new Set(rows.map((row) => text(row, [labels[0]]))).size < rows.length;
  const [places, others] = grouped ? [[labels[0]], [labels[1]]] : [labels, []];
  const placeOf = (row: unknown, index: number) =>
    (distinct ? "" : `${index + 1}. `) + text(row, places, isRule ? " → " : undefined);
  const upright = distinct && places.length === 1 && places[0].kind === "number";
  return {
    kind: "Bar",
    choice,
    draw(look, chosen) {
      const points = rows.map((row, index) => ({
        place: placeOf(row, index),
        series: seriesOf(row, others, chosen),
        value: valueOf(row, chosen),
      }));
      return bars(points, title(chosen), look, { upright });
    },
  };
}
