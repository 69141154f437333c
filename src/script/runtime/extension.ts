// A plan as the script API builds it, and how a file adds to that API. See exec/extension.h.

import type { Accessor } from "./accessors";
import type { Operator } from "./operator";
import type { ReducerData } from "./reducers";
import type { Source } from "./sources";

export interface Step {
  kind: string;
  accessor?: Accessor;
  keys?: Accessor[];
  reducers?: ReducerData[];
  reducer_list?: boolean;
  combiner?: ReducerData;
  operator?: Operator;
  count?: number;
  /** The rest is for the kind "extension". Options are JSON, with no functions and no dates. */
  name?: string;
  options?: unknown;
  /** Only the source and filters may come before such a step. */
  by_user?: boolean;
}

export interface Plan {
  source: Source;
  steps: Step[];
}

export interface Extension {
  /** Functions of `quern` that start a collection. */
  sources?: Record<string, (...args: unknown[]) => Source | Plan>;
  /** Methods of collections. Each gives a new plan, and leaves the old one as it is. */
  methods?: Record<string, (plan: Plan, ...args: unknown[]) => Plan>;
  /** Other members of `quern`. */
  functions?: Record<string, unknown>;
}

export function append(plan: Plan, step: Step): Plan {
  return { source: plan.source, steps: [...plan.steps, step] };
}

/** Throws unless batches of whole users can reach a step that follows the plan. */
export function requireUsers(plan: Plan, owner: string): void {
  if (plan.source.name !== undefined) {
    throw new TypeError(`${owner} needs Events or People, and quern.${plan.source.name} has no users`);
  }
  const other = plan.steps.find((step) => step.kind !== "filter");
  if (other) {
    throw new TypeError(
      `${owner} can follow only a source and filters, not ${other.name ?? other.kind}`,
    );
  }
}
