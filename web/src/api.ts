import type { Job, RunReply, RunRequest, Store } from "./protocol";
import { stored } from "./stored";

export const session = stored("session", "", { shared: true });

/** A GET, or with a body a POST. A refusal is thrown, with the server's words. */
async function send(path: string, body?: object, signal?: AbortSignal): Promise<Response> {
  const used = session.peek();
  const response = await fetch(`api/${path}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${used}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
    signal,
  }).catch((error: Error) => {
    throw signal?.aborted
      ? error
      : new Error("The server does not answer. Is quern serve still running?");
  });
  if (response.ok) return response;
  if (response.status === 401 && path !== "console/sign-in" && session.peek() === used)
    session.value = "";
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.error ?? `The server answered with status ${response.status}.`);
}

const ask = async <T>(path: string, body?: object, signal?: AbortSignal): Promise<T> =>
  (await send(`console/${path}`, body, signal)).json();

export async function signIn(proof: { code: string } | { secret: string }): Promise<void> {
  session.value = (await ask<{ session: string }>("sign-in", proof)).session;
}

export const newJobId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");

export const fetchStore = () => ask<Store>("store");
export const runQuery = (request: RunRequest, signal: AbortSignal) =>
  ask<RunReply>("run", request, signal);
export const fetchJobs = async () => (await ask<{ jobs: Job[] }>("jobs")).jobs;
export const fetchJob = (id: string) => ask<Job>(`job?id=${encodeURIComponent(id)}`);
export const cancelJob = (id: string) => send("console/cancel", { id });
export const csvOfRows = async (rows: string) => (await send("console/csv", { rows })).blob();
export const exportQuery = async (script: string, params: string, format: "csv" | "json") =>
  (await send("query/jql", { script, params, format })).blob();
