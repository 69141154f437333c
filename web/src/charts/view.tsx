import { ChartColumn } from "lucide-preact";
import { useErrorBoundary, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { cellText } from "../results/cells";
import type { Column } from "../results/columns";
import { theme } from "../theme";
import { Figures, Picker, Placeholder } from "../ui/controls";
import { useSize } from "../ui/hooks";
import type { Chart } from "./chart";
import { companions } from "./companions";
import { currentLook, paint } from "./echarts";
import { flows } from "./flows";
import { funnel } from "./funnel";
import { measures } from "./measures";
import { retention } from "./retention";

const LEAST_HEIGHT = 220;
const MOST_FIGURES = 24;

function Plot({ chart }: { chart: Chart }) {
  const frame = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLDivElement>(null);
  const size = useSize(frame);
  const [chosen, choose] = useState(0);
  const width = size.width && Math.floor(Math.max(size.width, chart.width ?? 0));
  const look = useMemo(() => currentLook(width), [theme.value, width]);
  const drawing = useMemo(() => chart.draw(look, chosen), [look, chosen]);
  const height = Math.floor(Math.max(size.height, drawing.height ?? LEAST_HEIGHT));
  useLayoutEffect(
    () => (width > 0 ? paint(canvas.current!, drawing, look) : undefined),
    [drawing, height],
  );
  return (
    <>
      <div class="row options">
        {chart.choice && chart.choice.options.length > 1 && (
          <Picker {...chart.choice} value={chosen} onChange={choose} />
        )}
        <span class="muted">{drawing.caption}</span>
      </div>
      <div class="scroll plot" ref={frame} tabIndex={0}>
        <div
          ref={canvas}
          role="img"
          aria-label={`${chart.kind} chart`}
          style={{ width: `${width}px`, height: `${height}px` }}
        />
      </div>
    </>
  );
}

export function ChartView({ rows, columns }: { rows: unknown[]; columns: Column[] }) {
  const chart = useMemo(
    () =>
      funnel(rows) ?? retention(rows) ?? flows(rows) ?? companions(rows) ?? measures(rows, columns),
    [rows],
  );
  // Rows can have the fields of an analysis, and values that its chart cannot draw.
  const [undrawable] = useErrorBoundary();
  if (chart && !undrawable) return <Plot chart={chart} />;
  if (
    rows.length === 1 &&
    columns.length <= MOST_FIGURES &&
    columns.some(({ kind }) => kind === "number")
  ) {
    return (
      <div class="scroll padded">
        <Figures
          figures={columns.map((column) => [column.name, cellText(column.read(rows[0]), column)])}
        />
      </div>
    );
  }
  return (
    <Placeholder Icon={ChartColumn} title="These rows have no obvious chart">
      <p>
        A chart needs a number in each row and up to three labels, as <code>groupBy</code> gives.
        Funnels, retention, flows and companions have charts of their own.
      </p>
    </Placeholder>
  );
}
