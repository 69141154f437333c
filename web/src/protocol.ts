// What the server's /api/console endpoints send.

export interface Property {
  name: string;
  count: number;
  types: Record<string, number>;
}

export interface Store {
  timezone: string;
  bytes: number;
  events: number;
  users: number;
  profiles: number;
  first_time: string | null;
  last_time: string | null;
  event_names: { name: string; count: number }[];
  event_properties: Property[];
  profile_properties: Property[];
  token: string;
}

/** The arrays have an entry for each finished task. */
export interface Stage {
  label: string;
  tasks: number;
  rows_in: number;
  rows_out: number;
  bytes_out: number;
  seconds: number;
  task_starts: number[];
  task_seconds: number[];
  task_workers: number[];
  task_attempts: number[];
}

export interface Stats {
  optimized: boolean;
  restarts: number;
  counters: Record<string, number>;
  stages: Stage[];
}

export interface Job {
  id: string;
  source: "console" | "api";
  script: string;
  state: "queued" | "running" | "done" | "failed" | "cancelled";
  started: number;
  seconds: number;
  error: string | null;
  progress: { label: string; done: number; total: number };
  stats?: Stats;
}

/** One call of a reducer. `accumulators` are the calls whose results it was given. */
export interface Call {
  stage: number;
  task: number;
  worker: number;
  items: number;
  sample_items: string[];
  result: string;
  accumulators: Call[];
  accumulators_left_out: number;
}

export interface TracedReducer {
  step: number;
  line: number;
  by_user: boolean;
  groups: { key: string; call: Call }[];
  groups_left_out: number;
}

export interface Trace {
  steps: {
    label: string;
    line: number;
    rows_in: number | null;
    rows_out: number;
    samples: string[];
  }[];
  reducers: TracedReducer[];
}

/** Lines and columns count from 1, and are 0 if unknown. */
export interface ScriptError {
  message: string;
  line: number;
  column: number;
  stack: string[];
  record: string;
}

export interface RunRequest {
  script: string;
  params: string;
  trace: boolean;
  user?: string;
  job: string;
}

export interface RunReply {
  rows: unknown[];
  rows_left_out: boolean;
  logs: { text: string; stage: number | null; task: number | null }[];
  logs_left_out: number;
  notes: string[];
  trace: Trace | null;
  error: ScriptError | null;
  job: Job;
}
