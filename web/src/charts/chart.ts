// What all charts share.

import type { EChartsOption } from "echarts";

import { label } from "../format";
import { isRecord } from "../results/columns";

/** The theme's colours, and the room that there is. */
export interface Look {
  text: string;
  muted: string;
  line: string;
  surface: string;
  series: string[];
  width: number;
}

export interface Drawing {
  option: EChartsOption;
  /** The least height that it needs. */
  height?: number;
  /** What is shown, and what is left out. */
  caption?: string;
}

export interface Chart {
  kind: string;
  /** The least width that it needs. */
  width?: number;
  /** Variants for the reader to pick among. */
  choice?: { label: string; options: string[] };
  draw(look: Look, chosen: number): Drawing;
}

type Types = { number: number; string: string; array: unknown[]; any: unknown };

/** Whether every row has these fields. */
export function allHave<Shape extends Record<string, keyof Types>>(
  rows: unknown[],
  shape: Shape,
): rows is ({ [Name in keyof Shape]: Types[Shape[Name]] } & Record<string, unknown>)[] {
  const fields = Object.entries(shape);
  const is = (value: unknown, type: string) =>
    type === "any"
      ? value !== undefined
      : type === "array"
        ? Array.isArray(value)
        : typeof value === type;
  return rows.every((row) => isRecord(row) && fields.every(([name, type]) => is(row[name], type)));
}

export const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);

export const bySegment = <Row extends Record<string, unknown>>(rows: Row[]) => [
  ...Map.groupBy(rows, (row) => label(row.segment)),
];

/** ECharts would take a string for HTML, so a tooltip is made of text nodes. */
export function tooltip<Datum>(lines: (datum: Datum) => string[]) {
  return {
    formatter(point: unknown) {
      const box = document.createElement("div");
      box.className = "chart-tip";
      box.textContent = lines((point as { data: Datum }).data)
        .filter(Boolean)
        .join("\n");
      return box;
    },
  };
}

/** A formatter of labels, for a series whose data are objects. */
export const labelled =
  <Datum>(text: (datum: Datum) => string) =>
  (point: { data: unknown }) =>
    text(point.data as Datum);
