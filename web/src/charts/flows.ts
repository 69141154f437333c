import { label, number, percent, plural } from "../format";
import { allHave, type Chart, labelled, sum, tooltip } from "./chart";
import { bars } from "./series";

const EVENTS_PER_STEP = 7;
const MOST_STEPS = 12;
const STEP_WIDTH = 170;
const OTHER = "$other";

interface Path {
  events: string[];
  users: number;
}

interface Part {
  title: string;
  value: number;
}

/** The users of each event that `eventOf` gives, most first. */
function tally(paths: Path[], eventOf: (path: Path) => string | undefined): [string, number][] {
  const totals = [...Map.groupBy(paths, eventOf)].map(
    ([event, group]) => [event, sum(group.map(({ users }) => users))] as const,
  );
  return totals
    .filter((total): total is [string, number] => total[0] !== undefined)
    .sort(([, a], [, b]) => b - a);
}

function sankey(paths: Path[]): Chart {
  const longest = paths.reduce((most, { events }) => Math.max(most, events.length), 0);
  const steps = Math.min(MOST_STEPS, longest);
  const total = sum(paths.map(({ users }) => users));
  // Paths that lead up to an anchor have their last event in common, and so line up on the right.
  const backwards =
    tally(paths, ({ events }) => events[0]).length > 1 &&
    tally(paths, ({ events }) => events.at(-1)).length === 1;
  const eventAt = ({ events }: Path, step: number): string | undefined =>
    events[backwards ? events.length - steps + step : step];

  const common = Array.from(
    { length: steps },
    (_, step) =>
      new Set(
        tally(paths, (path) => eventAt(path, step))
          .slice(0, EVENTS_PER_STEP)
          .map(([event]) => event),
      ),
  );
  function shownAt(path: Path, step: number) {
    const event = eventAt(path, step);
    return event === undefined || common[step].has(event) ? event : OTHER;
  }
  const nodes = common.flatMap((_, depth) =>
    tally(paths, (path) => shownAt(path, depth)).map(([title, value]) => ({
      name: `${depth} ${title}`,
      title,
      value,
      depth,
    })),
  );
  const links = nodes
    .filter(({ depth }) => depth + 1 < steps)
    .flatMap(({ name, title, depth }) =>
      tally(
        paths.filter((path) => shownAt(path, depth) === title),
        (path) => shownAt(path, depth + 1),
      ).map(([next, value]) => ({
        source: name,
        target: `${depth + 1} ${next}`,
        title: `${title} → ${next}`,
        value,
      })),
    );
  const events = [...new Set(nodes.map(({ title }) => title))];

  return {
    kind: "Flow",
    width: STEP_WIDTH * steps,
    draw(look) {
      return {
        caption: `${plural(total, "user")} on ${plural(paths.length, "path")}.${longest > steps ? ` ${steps} of ${longest} steps are shown.` : ""}`,
        height: 300,
        option: {
          tooltip: tooltip<Part>(({ title, value }) => [
            title,
            `${plural(value, "user")}, ${percent(value / total)}`,
          ]),
          series: {
            type: "sankey",
            left: 0,
            top: 12,
            bottom: 16,
            right: STEP_WIDTH - 12,
            nodeWidth: 12,
            nodeGap: 18,
            nodeAlign: "left",
            layoutIterations: 0,
            draggable: false,
            data: nodes.map((node) => ({
              ...node,
              itemStyle: {
                color:
                  node.title === OTHER
                    ? look.muted
                    : look.series[events.indexOf(node.title) % look.series.length],
                borderRadius: 3,
              },
            })),
            links,
            emphasis: { focus: "adjacency" },
            lineStyle: { color: "gradient", opacity: 0.25 },
            label: {
              color: look.text,
              width: STEP_WIDTH - 20,
              overflow: "truncate",
              formatter: labelled<Part>(({ title, value }) => `${title}  ${number(value)}`),
            },
          },
        },
      };
    },
  };
}

/** The rows of `.flows()`, in either view. A path may also be text, with " > " between its events. */
export function flows(rows: unknown[]): Chart | undefined {
  if (
    allHave(rows, { step: "number", event: "string", users: "number" }) &&
    !("conversion" in rows[0])
  ) {
    const points = rows.map(({ step, event, users }) => ({
      place: `Step ${step}`,
      series: event,
      value: users,
    }));
    return {
      kind: "Flow",
      draw: (look) =>
        bars(points, "Users at each step, by event.", look, { upright: true, stacked: true }),
    };
  }
  if (!allHave(rows, { path: "any", users: "number" })) return undefined;
  const paths = rows.map(({ path, users }) => ({
    events: Array.isArray(path) ? path.map(label) : label(path).split(" > "),
    users,
  }));
  return paths.some(({ events }) => events.length > 1) ? sankey(paths) : undefined;
}
