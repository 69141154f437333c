// The parts of ECharts that the console uses, in the console's colours.

import { BarChart, HeatmapChart, LineChart, SankeyChart } from "echarts/charts";
import {
  GridComponent,
  LegendComponent,
  TooltipComponent,
  VisualMapContinuousComponent,
} from "echarts/components";
import { init, use } from "echarts/core";
import { LabelLayout } from "echarts/features";
import { SVGRenderer } from "echarts/renderers";

import type { Drawing, Look } from "./chart";

use([BarChart, HeatmapChart, LineChart, SankeyChart, LabelLayout, SVGRenderer]);
use([GridComponent, LegendComponent, TooltipComponent, VisualMapContinuousComponent]);

const variable = (name: string) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

export function currentLook(width: number): Look {
  const [text, muted, line, surface] = ["text", "muted", "line", "surface"].map(variable);
  const series = Array.from({ length: 8 }, (_, index) => variable(`series-${index + 1}`));
  return { text, muted, line, surface, series, width };
}

/** Draws into `element`, and returns the function that undoes it. */
export function paint(element: HTMLElement, { option }: Drawing, look: Look): () => void {
  const axis = {
    axisLine: { lineStyle: { color: look.line } },
    axisTick: { show: false },
    axisLabel: { color: look.muted, hideOverlap: true },
    splitLine: { lineStyle: { color: look.line } },
  };
  const theme = {
    color: look.series,
    textStyle: { fontFamily: variable("sans"), color: look.text },
    categoryAxis: axis,
    valueAxis: axis,
    timeAxis: axis,
    legend: {
      top: 0,
      left: 0,
      icon: "circle",
      itemWidth: 10,
      itemHeight: 10,
      itemGap: 16,
      textStyle: { color: look.text },
      inactiveColor: look.line,
      pageIconColor: look.muted,
      pageIconInactiveColor: look.line,
      pageTextStyle: { color: look.muted },
    },
    tooltip: {
      confine: true,
      backgroundColor: look.surface,
      borderColor: look.line,
      textStyle: { color: look.text, fontSize: 13 },
    },
  };
  const chart = init(element, theme, { renderer: "svg" });
  chart.setOption({ animation: false, useUTC: true, ...option });
  return () => chart.dispose();
}
