import { batch, signal } from "@preact/signals";

import { newJobId, runQuery } from "../api";
import { markError } from "../editor/script_editor";
import { plural } from "../format";
import type { RunReply, RunRequest } from "../protocol";
import { draft, type Query, remember, replaceDraft, script } from "./draft";

export interface Outcome {
  name: string;
  request: RunRequest;
  /** Missing if the server refused, or was not waited for. */
  reply?: RunReply;
  problem?: string;
  cancelled: boolean;
}

export const tracing = signal(false);
export const user = signal("");
export const running = signal<{ job: string; controller: AbortController } | null>(null);
export const outcome = signal<Outcome | null>(null);

/** Hanging up is what cancels a query. */
export const cancel = () => running.value?.controller.abort();

/** Goes to the editor with another query. */
export function open(query: Query): void {
  replaceDraft(query);
  outcome.value = null;
  location.hash = "#/query";
}

export function describe({ reply, cancelled }: Outcome): string {
  if (cancelled) return "Cancelled";
  return !reply || reply.error ? "Failed" : plural(reply.rows.length, "row");
}

/** The browser's account of a mistake in JSON says where it is, which the server's does not. */
async function send(request: RunRequest, signal: AbortSignal): Promise<RunReply> {
  try {
    JSON.parse(request.params);
  } catch (error) {
    throw new Error(`Params must be a JSON object. ${(error as Error).message}`, { cause: error });
  }
  return runQuery(request, signal);
}

/** Runs the editor's query, in place of any that is running. */
export async function run(): Promise<void> {
  cancel();
  markError(null);
  const query = draft();
  const request = {
    script: query.script,
    params: query.params?.trim() || "{}",
    trace: tracing.value,
    user: user.value.trim() || undefined,
    job: newJobId(),
  };
  const controller = new AbortController();
  running.value = { job: request.job, controller };
  remember(query, "Unfinished");
  const ending = await send(request, controller.signal).then(
    (reply) => ({ reply, cancelled: reply.job.state === "cancelled" }),
    (error: Error) => ({ problem: error.message, cancelled: controller.signal.aborted }),
  );
  if (running.value?.job !== request.job) return;
  const ended: Outcome = { name: query.name, request, ...ending };
  batch(() => {
    running.value = null;
    outcome.value = ended;
    remember(query, describe(ended));
  });
  if (script.value === query.script) markError(ended.reply?.error ?? null);
}
