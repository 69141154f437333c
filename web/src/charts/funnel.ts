import { duration, label, number, percent, plural } from "../format";
import { allHave, bySegment, type Chart, labelled, tooltip } from "./chart";
import { lines } from "./series";

const MOST_SEGMENTS = 6;

type Step = { step: unknown; users: number } & Record<string, unknown>;

/** Each day's conversion from the first step to the last. */
function trend(rows: Step[]): Chart {
  const last = rows.reduce((most, { step }) => Math.max(most, Number(step)), 0);
  const points = rows
    .filter(({ step }) => step === last)
    .map((row) => ({
      place: Date.parse(String(row.day)),
      series: label("segment" in row ? row.segment : row.event),
      value: row.conversion as number,
    }));
  return {
    kind: "Line",
    draw: () => lines(points, "Conversion to the last step, by day of entry.", percent, percent),
  };
}

/** The rows of `.funnel()`, or any `{step, users}` that never rise. */
export function funnel(rows: unknown[]): Chart | undefined {
  if (!allHave(rows, { step: "any", users: "number" })) return undefined;
  if (allHave(rows, { day: "string", conversion: "any" })) return trend(rows);
  const all = bySegment(rows);
  const falls = (steps: Step[]) =>
    steps.every(
      (row, at) =>
        at === 0 || (row.step !== steps[at - 1].step && row.users <= steps[at - 1].users),
    );
  if (!all.every(([, steps]) => steps.length === all[0][1].length && falls(steps)))
    return undefined;

  const segments = all.slice(0, MOST_SEGMENTS);
  const several = segments.length > 1;
  const names = all[0][1].map((row, at) => `${at + 1}. ${label(row.event ?? row.step)}`);
  const measure = (segment: string, steps: Step[]) =>
    steps.map(({ users, median_time }, at) => ({
      value: users / steps[0].users || 0,
      users,
      details: [
        several ? `${names[at]} · ${segment}` : names[at],
        `${plural(users, "user")}, ${percent(users / steps[0].users || 0)} of the first step`,
        at > 0 ? `${percent(users / steps[at - 1].users || 0)} of the step before` : "",
        typeof median_time === "number"
          ? `Median time since entry: ${duration(median_time / 1000)}`
          : "",
      ],
    }));
  type Bar = ReturnType<typeof measure>[number];

  return {
    kind: "Funnel",
    width: 60 + names.length * (16 + 52 * segments.length),
    draw: (look) => ({
      caption: `Users who reach each step, as a share of the first.${all.length > segments.length ? ` The first ${segments.length} of ${all.length} segments.` : ""}`,
      option: {
        legend: { show: several, type: "scroll" },
        grid: { top: several ? 66 : 40, left: 4, right: 12, bottom: 4 },
        tooltip: tooltip<Bar>(({ details }) => details),
        xAxis: {
          type: "category",
          data: names,
          axisLabel: {
            color: look.text,
            interval: 0,
            hideOverlap: false,
            width: (look.width - 70) / names.length,
            overflow: "break",
            margin: 12,
          },
        },
        yAxis: {
          type: "value",
          max: 1,
          interval: 0.25,
          splitLine: { show: false },
          axisLabel: { formatter: percent },
        },
        series: segments.map(([name, steps], index) => ({
          type: "bar",
          name,
          data: measure(name, steps),
          barMaxWidth: 130,
          barGap: "10%",
          showBackground: true,
          backgroundStyle: { color: look.series[index], opacity: 0.09, borderRadius: 4 },
          itemStyle: { borderRadius: [4, 4, 0, 0] },
          labelLayout: { hideOverlap: true },
          label: {
            show: true,
            position: "top",
            color: look.text,
            lineHeight: 15,
            formatter: labelled<Bar>(({ value, users }) => `${percent(value)}\n${number(users)}`),
          },
        })),
      },
    }),
  };
}
