import { CircleAlert, CircleSlash, Inbox, Play, ScanSearch } from "lucide-preact";
import { useEffect, useMemo, useState } from "preact/hooks";

import { fetchJob } from "../api";
import { ChartView } from "../charts/view";
import { EmptyStore } from "../data/empty_store";
import { storeIsEmpty } from "../data/store";
import { LineLink } from "../editor/script_editor";
import { duration, number } from "../format";
import { Progress } from "../jobs/progress";
import type { ScriptError } from "../protocol";
import { Downloads } from "../results/downloads";
import { findColumns } from "../results/columns";
import { JsonView } from "../results/json";
import { Table } from "../results/table";
import { Code } from "../ui/code";
import { Placeholder } from "../ui/controls";
import { usePolled } from "../ui/hooks";
import { TabPanel, Tabs } from "../ui/tabs";
import { Logs } from "../trace/logs";
import { Reducers } from "../trace/reducers";
import { Steps } from "../trace/steps";
import { cancel, describe, type Outcome, outcome, run, running, tracing } from "./run";

const VIEWS = ["Table", "Chart", "JSON", "Logs", "Steps", "Reducers"] as const;
type View = (typeof VIEWS)[number];

/** The running job, once it has taken a moment. Progress would only flicker for a quick one. */
function useSlowJob(): string | undefined {
  const job = running.value?.job;
  const [waited, setWaited] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(setWaited, 250, job);
    return () => clearTimeout(timer);
  }, [job]);
  return waited === job ? job : undefined;
}

function Running({ id }: { id: string }) {
  const { answer } = usePolled(() => fetchJob(id), 200);
  return (
    <div class="running">
      <Progress job={answer} onCancel={cancel} />
    </div>
  );
}

function Failure({ error }: { error: Pick<ScriptError, "message"> & Partial<ScriptError> }) {
  return (
    <div class="scroll padded">
      <div class="failure" role="alert">
        <h2 class="row">
          <CircleAlert />
          The query failed
          <LineLink line={error.line ?? 0} column={error.column} />
        </h2>
        <pre class="message">{error.message}</pre>
        {!!error.stack?.length && <pre class="muted">{error.stack.join("\n")}</pre>}
        {error.record && (
          <>
            <h3>The callback was given</h3>
            <Code text={error.record} />
          </>
        )}
      </div>
    </div>
  );
}

function Untraced() {
  function trace() {
    tracing.value = true;
    run();
  }
  return (
    <Placeholder Icon={ScanSearch} title="See inside the query">
      <p>
        A trace has the rows after each step, and what each call of your reducers was given. It runs
        unoptimised, so it is slower.
      </p>
      <button onClick={trace}>Run with a trace</button>
    </Placeholder>
  );
}

function Body({
  view,
  outcome: { reply, request, problem, cancelled },
}: {
  view: View;
  outcome: Outcome;
}) {
  const columns = useMemo(() => findColumns(reply?.rows ?? []), [reply]);
  if (reply && view === "Logs") return <Logs reply={reply} />;
  if (reply?.trace && view === "Steps") return <Steps trace={reply.trace} />;
  if (reply?.trace && view === "Reducers") return <Reducers trace={reply.trace} />;
  if (cancelled) return <Placeholder Icon={CircleSlash} title="The query was cancelled" />;
  if (!reply || reply.error) return <Failure error={reply?.error ?? { message: problem! }} />;
  if (view === "Steps" || view === "Reducers") return <Untraced />;
  if (view === "JSON") return <JsonView rows={reply.rows} />;
  if (reply.rows.length === 0 && storeIsEmpty.value) return <EmptyStore />;
  if (reply.rows.length === 0) {
    return (
      <Placeholder Icon={Inbox} title="No rows">
        <p>
          {request.user && `The query saw only the user ${request.user}. `}The Steps tab shows where
          they ran out.
        </p>
      </Placeholder>
    );
  }
  return view === "Table" ? (
    <Table rows={reply.rows} columns={columns} />
  ) : (
    <ChartView rows={reply.rows} columns={columns} />
  );
}

export function Output() {
  const [view, setView] = useState<View>("Table");
  const slow = useSlowJob();
  const last = outcome.value;
  const reply = last?.reply;
  return (
    <section class="card output" aria-label="Output" aria-busy={!!running.value}>
      <div class="bar">
        <Tabs
          label="Views"
          names={VIEWS}
          current={view}
          counts={{
            Logs: reply?.logs.length,
            Steps: reply?.trace?.steps.length,
            Reducers: reply?.trace?.reducers.length,
          }}
          onChange={setView}
        />
        <span class="status muted" role="status">
          {last && describe(last)}
          {reply && (
            <>
              {" · "}
              <a href={`#/jobs/${reply.job.id}`} title="This job's stages and tasks">
                {duration(reply.job.seconds)}
              </a>
            </>
          )}
        </span>
        {reply && !reply.error && reply.rows.length > 0 && (
          <Downloads key={reply.job.id} name={last.name} request={last.request} reply={reply} />
        )}
      </div>
      {slow && <Running key={slow} id={slow} />}
      {reply?.rows_left_out && (
        <p class="notice">
          These are the first {number(reply.rows.length)} rows. A download has them all.
        </p>
      )}
      <TabPanel label="Views" current={view}>
        {last ? (
          <Body key={last.request.job} view={view} outcome={last} />
        ) : storeIsEmpty.value ? (
          <EmptyStore />
        ) : (
          <Placeholder Icon={Play} title="Run the query to see its result">
            <p>
              Or start from an example. The editor completes the API, and this store's events and
              properties.
            </p>
          </Placeholder>
        )}
      </TabPanel>
      {!!reply?.notes.length && (
        <p class="footnote" tabIndex={0}>
          {reply.notes.join("\n")}
        </p>
      )}
    </section>
  );
}
