import { label, number, percent } from "../format";
import {
  allHave,
  bySegment,
  type Chart,
  type Drawing,
  labelled,
  type Look,
  sum,
  tooltip,
} from "./chart";

const MOST_CELLS = 4000;
const MOST_PERIODS = 400;
const NAME_WIDTH = 140;
const CELL_WIDTH = 38;

type Cell = { cohort: unknown; period: number; size: number; users: number; complete?: unknown };

/** For each period, the complete cells pooled. */
function averages(cells: Cell[]): Cell[] {
  const complete = cells.filter((cell) => cell.complete !== false);
  return [...Map.groupBy(complete, ({ period }) => period)].map(([period, pooled]) => ({
    cohort: "Average",
    period,
    size: sum(pooled.map(({ size }) => size)),
    users: sum(pooled.map(({ users }) => users)),
  }));
}

function grid(cells: Cell[], look: Look): Drawing {
  const periods = [...new Set(cells.map(({ period }) => period))].sort((a, b) => a - b);
  const all = [...Map.groupBy(cells, ({ cohort }) => label(cohort))];
  const cohorts = all.slice(0, Math.ceil(MOST_CELLS / periods.length));
  const lines = [averages(cells), ...cohorts.map(([, line]) => line)];
  const shareOf = ({ users, size }: Cell) => users / size || 0;
  const most = Math.max(0.01, ...lines.flat().map(shareOf));
  const data = lines.flatMap((line, y) =>
    line
      .filter(({ complete, users }) => complete !== false || users > 0)
      .map((cell) => ({
        value: [periods.indexOf(cell.period), y, shareOf(cell)],
        label: {
          color: look.text,
          fontWeight: y === 0 ? 700 : 400,
        },
        cell,
      })),
  );
  const cellWidth = (look.width - NAME_WIDTH) / periods.length;
  const share = (cell: Cell) =>
    (cellWidth < 56 ? `${Math.round(100 * shareOf(cell))}%` : percent(shareOf(cell))) +
    (cell.complete === false ? "*" : "");
  return {
    caption: `The share of each cohort that came back, by period. A period marked * is not over.${all.length > cohorts.length ? ` The first ${cohorts.length} of ${number(all.length)} cohorts.` : ""}`,
    height: 30 + 24 * lines.length,
    option: {
      grid: { top: 26, left: 4, right: 4, height: 24 * lines.length },
      tooltip: tooltip<{ cell: Cell }>(({ cell }) => [
        `${label(cell.cohort)}, period ${cell.period}`,
        `${number(cell.users)} of ${number(cell.size)} users, ${percent(shareOf(cell))}`,
      ]),
      xAxis: { type: "category", position: "top", data: periods, axisLine: { show: false } },
      yAxis: {
        type: "category",
        inverse: true,
        data: ["Average", ...cohorts.map(([name, [{ size }]]) => `${name}  (${number(size)})`)],
        axisLine: { show: false },
        axisLabel: { color: look.text },
      },
      visualMap: {
        type: "continuous",
        show: false,
        min: 0,
        max: most,
        inRange: { color: [look.series[0]], colorAlpha: [0.04, 0.58] },
      },
      series: {
        type: "heatmap",
        data,
        progressive: 0,
        itemStyle: { borderColor: look.surface, borderWidth: 2, borderRadius: 4 },
        label: {
          show: cellWidth > 28,
          fontSize: cellWidth < 56 ? 10 : 12,
          formatter: labelled<{ cell: Cell }>(({ cell }) => share(cell)),
        },
      },
    },
  };
}

export function retention(rows: unknown[]): Chart | undefined {
  if (!allHave(rows, { cohort: "any", period: "number", size: "number", users: "number" }))
    return undefined;
  const segments = bySegment(rows);
  return {
    kind: "Retention",
    width:
      NAME_WIDTH +
      CELL_WIDTH * Math.min(MOST_PERIODS, new Set(rows.map(({ period }) => period)).size),
    choice: { label: "Segment", options: segments.map(([name]) => name) },
    draw: (look, chosen) => grid(segments[chosen][1], look),
  };
}
