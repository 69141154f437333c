import { SquareCode } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";

import { newJobId, runQuery } from "../api";
import { ChartView } from "../charts/view";
import type { Query } from "../query/draft";
import { open, run } from "../query/run";
import { type Column, findColumns } from "../results/columns";

/** The commonest values of a date are a ranking, and no series in time. */
const undated = (column: Column): Column =>
  column.kind === "date" ? { ...column, kind: "other" } : column;

/** Runs a query as soon as it is shown, and draws the result. `reshape` names its fields. */
export function Preview({
  query,
  reshape,
}: {
  query: Query;
  reshape: (key: unknown, count: number) => object;
}) {
  const [result, setResult] = useState<object[] | Error>();
  useEffect(() => {
    const controller = new AbortController();
    runQuery(
      { script: query.script, params: "{}", trace: false, job: newJobId() },
      controller.signal,
    ).then(
      ({ rows, error }) =>
        setResult(
          error
            ? new Error(error.message)
            : (rows as { key: unknown[]; value: number }[]).map(({ key, value }) =>
                reshape(key[0], value),
              ),
        ),
      setResult,
    );
    return () => controller.abort();
  }, []);
  function edit() {
    open(query);
    run();
  }
  return (
    <section class="card preview" aria-label="Preview">
      <header class="bar">
        <h2 class="clipped spacer">{query.name}</h2>
        <button class="quiet" onClick={edit}>
          <SquareCode />
          Open as a query
        </button>
      </header>
      <div class="panel">
        {Array.isArray(result) ? (
          <ChartView rows={result} columns={findColumns(result).map(undated)} />
        ) : (
          <p class={result ? "padded problem" : "padded muted"}>{result?.message ?? "Counting…"}</p>
        )}
      </div>
    </section>
  );
}
