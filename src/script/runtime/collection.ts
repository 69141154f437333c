// A collection is a lazy plan: a source, then steps.

import { toAccessor, toKeys, toStepAccessor } from "./accessors";
import { type Extension, type Plan, requireUsers, type Step } from "./extension";
import { describe } from "./inspect";
import { type Callback, callbacks, define, isArray, isObject } from "./native";
import { Operator, operators } from "./operator";
import { groupLimits, type ReducerData, toReducer } from "./reducers";
import { eventSource, joinSource, peopleSource, type Source } from "./sources";

const MAX_STEPS = 1000;

let planOf: (value: unknown) => Plan | undefined;

function reduction(kind: string, keys: unknown, reducer: unknown, sampling: string): Step {
  const reducers = (isArray(reducer) ? reducer : [reducer]).map((item): ReducerData => {
    const data = toReducer(item, kind);
    return data.kind === "sampled_count" ? { ...data, input: toAccessor(sampling, kind) } : data;
  });
  return { kind, keys: toKeys(keys ?? [], kind), reducers, reducer_list: isArray(reducer) };
}

class Collection {
  readonly #plan: Plan;

  static {
    planOf = (value) => (isObject(value) && #plan in value ? value.#plan : undefined);
  }

  constructor(source: Source, steps: Step[] = []) {
    if (steps.length > MAX_STEPS) {
      throw new RangeError(`a query can have at most ${String(MAX_STEPS)} steps`);
    }
    this.#plan = { source, steps };
  }

  #then(...steps: Step[]): Collection {
    return new Collection(this.#plan.source, [...this.#plan.steps, ...steps]);
  }

  #reduce(kind: string, keys: unknown, reducer: unknown): Collection {
    const joined = this.#plan.source.kind === "join";
    return this.#then(reduction(kind, keys, reducer, `${joined ? "event." : ""}sampling_factor`));
  }

  filter(test: unknown): Collection {
    return this.#then({ kind: "filter", accessor: toStepAccessor(test, "filter") });
  }

  map(mapper: unknown): Collection {
    return this.#then({ kind: "map", accessor: toStepAccessor(mapper, "map") });
  }

  flatten(): Collection {
    return this.#then({ kind: "flatten" });
  }

  sortAsc(by: unknown): Collection {
    return this.#then({ kind: "sortAsc", accessor: toAccessor(by, "sortAsc") });
  }

  sortDesc(by: unknown): Collection {
    return this.#then({ kind: "sortDesc", accessor: toAccessor(by, "sortDesc") });
  }

  reduce(reducer: unknown): Collection {
    return this.#reduce("reduce", [], reducer);
  }

  groupBy(keys: unknown, reducer: unknown): Collection {
    return this.#reduce("groupBy", keys, reducer);
  }

  groupByUser(keysOrReducer: unknown, reducer: unknown): Collection {
    requireUsers(this.#plan, "groupByUser");
    return reducer === undefined
      ? this.#reduce("groupByUser", [], keysOrReducer)
      : this.#reduce("groupByUser", keysOrReducer, reducer);
  }

  applyGroupLimits(limits: unknown, total?: unknown): Collection {
    return this.#then(
      { kind: "reduce", reducers: [groupLimits(limits, total)] },
      { kind: "flatten" },
    );
  }

  internalLimitHierarchically(limits: unknown): Collection {
    return this.applyGroupLimits(limits);
  }

  toJSON(): never {
    throw new TypeError("a collection is a plan, not data: return it from main() on its own");
  }
}

function bareSource(value: unknown): Source | undefined {
  const plan = planOf(value);
  return plan?.steps.length === 0 ? plan.source : undefined;
}

export const sourceFunctions = {
  Events: (options: unknown) => new Collection(eventSource(options)),
  People: (options: unknown) => new Collection(peopleSource(options)),
  join: (left: unknown, right: unknown, options: unknown) =>
    new Collection(joinSource(bareSource(left), bareSource(right), options)),
};

/** Adds the extension's methods to collections, and gives its members of `quern`. */
export function install({ sources = {}, methods = {}, functions }: Extension): object {
  for (const [name, extend] of Object.entries(methods)) {
    const method = function (this: unknown, ...args: unknown[]): Collection {
      const plan = planOf(this);
      if (!plan) throw new TypeError(`${name} must be called on a collection`);
      const { source, steps } = extend(plan, ...args);
      return new Collection(source, steps);
    };
    define(Collection.prototype, name, method, false);
  }
  const members = { ...functions };
  for (const [name, start] of Object.entries(sources)) {
    members[name] = (...args: unknown[]) => {
      const made = start(...args);
      return "steps" in made ? new Collection(made.source, made.steps) : new Collection(made);
    };
  }
  return members;
}

export function planOfResult(result: unknown): Plan {
  const plan = planOf(result);
  if (plan) return plan;
  throw new TypeError(
    `main() must return a collection, such as Events(…), but it returned ${describe(result)}`,
  );
}

/** The plan as data, with each callback and operator replaced by its index. */
export function flattenPlan(plan: Plan): Plan {
  const copy = (value: unknown): unknown => {
    if (Object.prototype.toString.call(value) === "[object AsyncFunction]") {
      throw new TypeError("a callback cannot be async, since nothing would wait for its result");
    }
    if (typeof value === "function") return callbacks.push(value as Callback) - 1;
    if (value instanceof Operator) return operators.push(value) - 1;
    if (isArray(value)) return value.map(copy);
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, copy(item)]));
  };
  return copy(plan) as Plan;
}
