import { SquareCode } from "lucide-preact";

import { cancelJob, fetchJob } from "../api";
import { bytes, duration, localTime, number } from "../format";
import type { Job, Stage, Stats } from "../protocol";
import { open } from "../query/run";
import { seriesColour } from "../theme";
import { Code } from "../ui/code";
import { Figures } from "../ui/controls";
import { usePolled } from "../ui/hooks";
import { isLive, Progress } from "./progress";
import { Timeline } from "./timeline";

const total = <T,>(items: T[], of: (item: T) => number) =>
  items.reduce((sum, item) => sum + of(item), 0);
const retries = (stage: Stage) => total(stage.task_attempts, (attempts) => attempts - 1);

export const StateBadge = ({ job }: { job: Job }) => (
  <span class={`badge state-${job.state}`}>{job.state}</span>
);

function Stages({ stages, finished }: { stages: Stage[]; finished: boolean }) {
  return (
    <div class="scroll" tabIndex={0}>
      <table class="plain" aria-label="Stages">
        <thead>
          <tr>
            <th>Stage</th>
            {["Tasks", "Retries", "Rows in", "Rows out", "Shuffled", "Time"].map((name) => (
              <th class="numeric">{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {stages.map((stage, index) => (
            <tr>
              <td>
                <span class="swatch" style={{ background: seriesColour(index) }} />
                {index + 1}. {stage.label}
              </td>
              <td class="numeric">
                {stage.task_seconds.length < stage.tasks &&
                  `${number(stage.task_seconds.length)} of `}
                {number(stage.tasks)}
              </td>
              <td class="numeric">{number(retries(stage))}</td>
              <td class="numeric">{number(stage.rows_in)}</td>
              <td class="numeric">{number(stage.rows_out)}</td>
              <td class="numeric">
                {finished && index === stages.length - 1 ? "–" : bytes(stage.bytes_out)}
              </td>
              <td class="numeric">{duration(stage.seconds)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Work({
  job,
  stats: { stages, counters, optimized, restarts },
}: {
  job: Job;
  stats: Stats;
}) {
  const finished = job.state === "done";
  return (
    <>
      <Figures
        figures={[
          ["Time", duration(job.seconds)],
          ["Rows read", number(stages[0].rows_in)],
          ["Tasks", number(total(stages, ({ task_seconds }) => task_seconds.length))],
          ["Retries", number(total(stages, retries))],
          [
            "Shuffled",
            bytes(total(finished ? stages.slice(0, -1) : stages, ({ bytes_out }) => bytes_out)),
          ],
          ["Optimised", (optimized ? "Yes" : "No") + (restarts > 0 ? ", restarted" : "")],
        ]}
      />
      <h2>Tasks</h2>
      <Timeline stages={stages} seconds={job.seconds} />
      <Stages stages={stages} finished={finished} />
      {Object.keys(counters).length > 0 && (
        <>
          <h2>Counters</h2>
          <table class="plain counters" aria-label="Counters">
            <tbody>
              {Object.entries(counters).map(([name, count]) => (
                <tr>
                  <td>{name}</td>
                  <td class="numeric">{number(count)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </>
      )}
    </>
  );
}

export function JobDetail({ id }: { id: string }) {
  const { answer: job, problem } = usePolled(
    () => fetchJob(id),
    400,
    (job) => !isLive(job),
  );
  return (
    <article class="card job scroll">
      {problem && (
        <p class="problem" role="alert">
          {problem}
        </p>
      )}
      {job && (
        <>
          <header class="row">
            <h1>
              {job.source === "api" ? "API" : "Console"} query at {localTime(job.started)}
            </h1>
            <StateBadge job={job} />
          </header>
          {isLive(job) && <Progress job={job} onCancel={() => cancelJob(id)} />}
          {job.state === "failed" && <pre class="failure">{job.error}</pre>}
          {!!job.stats?.stages.length && <Work job={job} stats={job.stats} />}
          <header class="row">
            <h2>Script</h2>
            <button class="quiet" onClick={() => open({ name: "Untitled", script: job.script })}>
              <SquareCode />
              Open in the editor
            </button>
          </header>
          <div class="values">
            <Code text={job.script} kind="script" />
          </div>
        </>
      )}
    </article>
  );
}
