// Lines and bars, of points that each have a place, a series and a value.

import { compact, day, moment, number, plural } from "../format";
import { type Drawing, type Look, sum } from "./chart";

export interface Point<Place> {
  place: Place;
  series: string;
  value: number | null;
}

const MOST_SERIES = 8;
const MOST_BARS = 50;
const MOST_COLUMNS = 500;
const DAY = 86_400_000;

const formatter = (format: (n: number) => string) => (value: unknown) =>
  typeof value === "number" ? format(value) : "–";
const firstOf = (shown: number, all: number, what: string) =>
  all > shown ? `The first ${shown} of ${number(all)} ${what}.` : "";

/** The largest series, largest first. */
function split<Place>(points: Point<Place>[]) {
  const all = [...Map.groupBy(points, ({ series }) => series)]
    .map(([name, members]) => ({
      name,
      members,
      total: sum(members.map(({ value }) => Math.abs(value ?? 0))),
    }))
    .sort((a, b) => b.total - a.total);
  const several = all.length > 1;
  return {
    series: all.slice(0, MOST_SERIES),
    frame: {
      legend: { show: several, type: "scroll" as const },
      grid: { top: several ? 40 : 12, left: 4, right: 24, bottom: 4 },
    },
    note:
      all.length > MOST_SERIES
        ? `The ${MOST_SERIES} largest of ${plural(all.length, "series", "series")}.`
        : "",
  };
}

export function lines(
  points: Point<number>[],
  title: string,
  format = number,
  tick = compact,
): Drawing {
  const { series, frame, note } = split(points);
  const daily = points.every(({ place }) => place % DAY === 0);
  return {
    caption: `${title} ${note}`,
    option: {
      ...frame,
      tooltip: { trigger: "axis", order: "valueDesc", valueFormatter: formatter(format) },
      xAxis: {
        type: "time",
        minInterval: daily ? DAY : 0,
        axisPointer: { label: { formatter: ({ value }) => (daily ? day : moment)(Number(value)) } },
        axisLabel: { formatter: { month: "{MMM} {d}", day: "{MMM} {d}" } },
      },
      yAxis: { type: "value", axisLabel: { formatter: tick } },
      series: series.map(({ name, members }) => ({
        type: "line",
        name,
        data: members.map(({ place, value }) => [place, value]).sort(([a], [b]) => a! - b!),
        showSymbol: members.length < 32,
        symbol: "circle",
        sampling: "lttb",
        areaStyle: series.length === 1 ? { opacity: 0.1 } : undefined,
      })),
    },
  };
}

/** Bars lie on their side, so that names can be read, unless they are `upright`. */
export function bars(
  points: Point<string>[],
  title: string,
  look: Look,
  { upright = false, stacked = false } = {},
): Drawing {
  const { series, frame, note } = split(points);
  const all = [...new Set(points.map(({ place }) => place))];
  const places = all.slice(0, upright ? MOST_COLUMNS : MOST_BARS);
  const names = { type: "category" as const, data: places };
  const values = { type: "value" as const, axisLabel: { formatter: compact } };
  const show = formatter(number);
  return {
    caption: [title, firstOf(places.length, all.length, "labels"), note].join(" "),
    height: upright ? undefined : 70 + places.length * (stacked ? 26 : 14 + 12 * series.length),
    option: {
      ...frame,
      grid: { ...frame.grid, right: upright ? 12 : 64 },
      tooltip: { trigger: "axis", axisPointer: { type: "shadow" }, valueFormatter: show },
      xAxis: upright ? names : values,
      yAxis: upright
        ? values
        : {
            ...names,
            inverse: true,
            axisLabel: { color: look.text, width: look.width * 0.35, overflow: "truncate" },
          },
      series: series.map(({ name, members }) => {
        const at = new Map(members.map(({ place, value }) => [place, value]));
        return {
          type: "bar",
          name,
          data: places.map((place) => at.get(place) ?? null),
          stack: stacked ? "all" : undefined,
          barMaxWidth: upright ? 72 : 26,
          itemStyle: { borderRadius: stacked ? 0 : 3 },
          label: {
            show: series.length === 1 && !upright,
            position: "right",
            color: look.muted,
            formatter: ({ value }) => show(value),
          },
        };
      }),
    },
  };
}
