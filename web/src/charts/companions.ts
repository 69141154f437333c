import { label, number, percent, plural } from "../format";
import { allHave, type Chart, labelled, tooltip } from "./chart";

const MOST_ITEMS = 5000;
const MOST_COMPANIONS = 50;

const nameOf = (entry: Record<string, unknown>) => label(entry.name ?? entry.item);

/** The rows of `.boughtTogether()`: one item at a time, with a bar for each companion. */
export function companions(rows: unknown[]): Chart | undefined {
  if (!allHave(rows, { item: "any", others: "array" })) return undefined;
  const items = rows.slice(0, MOST_ITEMS).flatMap((row) => {
    const others = row.others.slice(0, MOST_COMPANIONS);
    return allHave(others, { count: "number", confidence: "number", lift: "number" })
      ? { name: nameOf(row), others }
      : [];
  });
  if (items.length === 0) return undefined;
  return {
    kind: "Companions",
    choice: { label: "Bought with", options: items.map(({ name }) => name) },
    draw(look, chosen) {
      const { name, others } = items[chosen];
      const data = others.map((other) => ({
        ...other,
        name: nameOf(other),
        value: other.confidence,
        itemStyle: { opacity: other.lift > 1 ? 1 : 0.45 },
      }));
      type Bar = (typeof data)[number];
      const lift = (bar: Bar) => `lift ${number(Number(bar.lift.toFixed(2)))}`;
      return {
        caption: `The share of the baskets with ${name} that have each item. A lift above 1 is more than chance.`,
        height: 40 + 26 * data.length,
        option: {
          grid: { top: 4, left: 4, right: 110, bottom: 4 },
          tooltip: tooltip<Bar>((bar) => [
            `${name} and ${bar.name}`,
            `${plural(bar.count, "basket")}, ${lift(bar)}`,
          ]),
          xAxis: { type: "value", axisLabel: { formatter: percent } },
          yAxis: {
            type: "category",
            inverse: true,
            data: data.map((bar) => bar.name),
            axisLabel: { color: look.text, width: look.width * 0.3, overflow: "truncate" },
          },
          series: {
            type: "bar",
            data,
            barMaxWidth: 26,
            itemStyle: { borderRadius: 3 },
            label: {
              show: true,
              position: "right",
              color: look.muted,
              opacity: 1,
              formatter: labelled<Bar>((bar) => `${percent(bar.value)} · ${lift(bar)}`),
            },
          },
        },
      };
    },
  };
}
