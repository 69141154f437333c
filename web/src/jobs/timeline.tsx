import { duration } from "../format";
import type { Stage } from "../protocol";
import { seriesColour } from "../theme";

const MOST_TASKS = 5000;

/** Round times from 0 to `end`. */
function ticks(end: number): number[] {
  const power = 10 ** Math.floor(Math.log10(end / 5));
  const step = power * [1, 2, 5, 10].find((factor) => end / (power * factor) <= 6)!;
  return Array.from({ length: Math.ceil((0.95 * end) / step) }, (_, index) => index * step);
}

/** A lane for each worker, with a bar for each finished task. */
export function Timeline({ stages, seconds }: { stages: Stage[]; seconds: number }) {
  const all = stages.flatMap((stage, index) =>
    stage.task_starts.map((start, task) => ({
      stage: index,
      task,
      start,
      length: stage.task_seconds[task],
      worker: stage.task_workers[task],
      attempts: stage.task_attempts[task],
    })),
  );
  const tasks =
    all.length > MOST_TASKS
      ? all.toSorted((a, b) => b.length - a.length).slice(0, MOST_TASKS)
      : all;
  const end = Math.max(0.001, seconds, ...tasks.map(({ start, length }) => start + length));
  const across = (time: number) => `${(100 * time) / end}%`;
  const lanes = [...Map.groupBy(tasks, ({ worker }) => worker)].sort(([a], [b]) => a - b);
  if (lanes.length === 0) return <p class="muted">No task has finished.</p>;
  return (
    <figure class="timeline" aria-label="Tasks on a timeline">
      {lanes.map(([worker, own]) => (
        <>
          <span class="muted">Worker {worker}</span>
          <div class="lane">
            {own.map(({ stage, task, start, length, attempts }) => (
              <span
                class={attempts > 1 ? "retried" : ""}
                style={{
                  left: across(start),
                  width: across(length),
                  backgroundColor: seriesColour(stage),
                }}
                title={`Stage ${stage + 1}, task ${task + 1}: ${duration(length)}${attempts > 1 ? `, on attempt ${attempts}` : ""}`}
              />
            ))}
          </div>
        </>
      ))}
      <div class="ticks">
        {ticks(end).map((time) => (
          <span style={{ left: across(time) }}>{time ? duration(time) : 0}</span>
        ))}
      </div>
      <figcaption class="muted">
        {`The first task began after ${duration(Math.min(...tasks.map(({ start }) => start)))}. `}
        {tasks.some(({ attempts }) => attempts > 1) && "Striped tasks were retried. "}
        {all.length > tasks.length && `These are the ${MOST_TASKS} longest tasks.`}
      </figcaption>
    </figure>
  );
}
