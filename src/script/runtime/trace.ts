// What --trace records in one task. query/trace.cc puts the tasks' records together.

import type { Observer } from "./envelopes";
import { describe } from "./inspect";

const TEXT_LENGTH = 300;
const ROW_LENGTH = 1000;
const SAMPLE_ROWS = 3;
const MAX_ACCUMULATORS = 8;
const MAX_GROUPS = 10;

interface Call {
  stage: number;
  task: number;
  items: number;
  sample_items: string[];
  result: string;
  accumulators: Call[];
  accumulators_left_out: number;
}

const show = (value: unknown): string => describe(value, TEXT_LENGTH);

/** The running task, counted from 1. */
export const place = { stage: 0, task: 0 };

export class StepTrace {
  private rows = 0;
  private samples: string[] = [];

  constructor(
    private readonly label: string,
    private readonly line: () => number,
  ) {}

  /** A filter that passes everything. */
  readonly see = (element: unknown): boolean => {
    if (this.rows++ < SAMPLE_ROWS) this.samples.push(describe(element, ROW_LENGTH));
    return true;
  };

  take(): object {
    const record = { label: this.label, line: this.line(), rows: this.rows, samples: this.samples };
    [this.rows, this.samples] = [0, []];
    return record;
  }
}

export class ReducerTrace implements Observer<Call> {
  private count = 0;
  private groups: { key: string; call: Call }[] = [];

  constructor(
    private readonly step: number,
    private readonly line: () => number,
    private readonly byUser: boolean,
  ) {}

  before(earlier: Call[], items: unknown[]): Call {
    return {
      ...place,
      items: items.length,
      sample_items: items.slice(0, SAMPLE_ROWS).map(show),
      result: "",
      accumulators: earlier.slice(0, MAX_ACCUMULATORS),
      accumulators_left_out: Math.max(earlier.length - MAX_ACCUMULATORS, 0),
    };
  }

  after(call: Call, result: unknown): void {
    call.result = show(result);
  }

  finish(call: Call, key: unknown): void {
    if (this.count++ < MAX_GROUPS) this.groups.push({ key: key ? show(key) : "", call });
  }

  take(): object {
    const { step, byUser, count, groups } = this;
    [this.count, this.groups] = [0, []];
    return { step, line: this.line(), by_user: byUser, count, groups };
  }
}
