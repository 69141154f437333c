import { Download } from "lucide-preact";
import { useState } from "preact/hooks";

import { csvOfRows, exportQuery } from "../api";
import type { RunReply, RunRequest } from "../protocol";
import { toJson } from "./json";

type Format = "csv" | "json";

/** The server takes 32 MB in a request. */
const MOST_BYTES_SENT = 30_000_000;

/** The rows that are shown if they are all, and otherwise those of a new run. The server writes CSV. */
async function contents(
  { script, params, user }: RunRequest,
  { rows, rows_left_out }: RunReply,
  format: Format,
): Promise<Blob> {
  if (!rows_left_out) {
    if (format === "json") return new Blob([toJson(rows), "\n"]);
    const lines = rows.map((row) => `${JSON.stringify(row)}\n`).join("");
    if (new Blob([JSON.stringify(lines)]).size < MOST_BYTES_SENT) return csvOfRows(lines);
  }
  if (user) throw new Error("For so large a result of one user, use quern run --user.");
  return exportQuery(script, params, format);
}

export function Downloads({
  name,
  request,
  reply,
}: {
  name: string;
  request: RunRequest;
  reply: RunReply;
}) {
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState("");
  async function download(format: Format) {
    if (busy) return;
    setBusy(true);
    setProblem("");
    try {
      const href = URL.createObjectURL(await contents(request, reply, format));
      Object.assign(document.createElement("a"), { href, download: `${name}.${format}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      setProblem((error as Error).message);
    }
    setBusy(false);
  }
  return (
    <div class="downloads">
      {problem && (
        <span class="problem" role="alert">
          {problem}
        </span>
      )}
      {(["csv", "json"] as const).map((format) => (
        <button
          class="quiet"
          aria-disabled={busy}
          aria-label={`Download ${format.toUpperCase()}`}
          onClick={() => download(format)}
        >
          <Download />
          {format.toUpperCase()}
        </button>
      ))}
    </div>
  );
}
