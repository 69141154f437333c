// What funnels, retention, sessions and flows share: their events, values and summary.

import { type Accessor, toAccessor } from "./accessors";
import { type Plan, requireUsers, type Step } from "./extension";
import { isArray, isObject, native } from "./native";
import { formatDuration, Options } from "./options";
import { isSlip, nearest } from "./spelling";

/** An event name, a selector, both, or the index of a callback. With none, any event. */
interface Choice {
  event?: string;
  selector?: string;
  key?: number;
}

/** Passes the events of any of its choices. See behavior/event_input.h. */
export interface Test {
  choices: Choice[];
  label: string;
}

export const ANY_EVENT: Test = { choices: [{}], label: "any event" };
export const NO_EVENT: Test = { choices: [], label: "" };

const EVENT_FIELDS = /^(properties|labels)\.|^(name|distinct_id|time)$/;

export const path = (name: string): Accessor => ({ kind: "path", path: [name] });

/** A step that lays out an analysis's counts. Its key shows the optimiser that it reads them. */
export function summary(name: string, options?: object): Step {
  return { kind: "extension", name, options, keys: [{ kind: "path", path: [] }] };
}

export class Analysis extends Options {
  readonly listsUsers: boolean;
  #plan: Plan;
  readonly #joined: boolean;
  readonly #keys: Accessor[] = [];
  readonly #truths: boolean[] = [];
  readonly #warnings: string[] = [];
  readonly #summary: string[] = [];

  constructor(plan: Plan, given: unknown, names: readonly string[], owner: string) {
    super(given, names, owner);
    requireUsers(plan, owner);
    if (plan.source.kind === "people") throw new TypeError(`${owner} needs Events or a join`);
    this.#plan = plan;
    this.#joined = plan.source.kind === "join";
    this.listsUsers = this.flag("listUsers");
  }

  /** Adds to the run's summary. */
  note(name: string, value: unknown): void {
    this.#summary.push(`${name} ${String(value)}`);
  }

  override choice<Word extends string>(name: string, words: readonly Word[]): Word {
    const word = super.choice(name, words);
    this.note(name, word);
    return word;
  }

  override duration(name: string, usual: number): number {
    const milliseconds = super.duration(name, usual);
    this.note(name, formatDuration(milliseconds));
    return milliseconds;
  }

  /** What ends a session. */
  sessionBreaks(usualGap = 30 * 60_000): object {
    const gap = this.duration("gap", usualGap);
    const atMidnight = this.flag("splitAtMidnight", true);
    this.note("splitAtMidnight", atMidnight);
    return { gap, split_at_midnight: atMidnight };
  }

  /** The test that an option holds. */
  events(name: string, usual?: Test): Test {
    if (usual && !this.has(name)) return usual;
    const test = this.test(name, this.get(name));
    this.note(name, JSON.stringify(test.label));
    return test;
  }

  /** From an event name, a selector, a function, or a list of those. */
  test(name: string, value: unknown): Test {
    if (isArray(value)) {
      const tests = Array.from(value, (item) => this.test(name, item));
      const label = tests.map((test) => test.label).join(" or ");
      return { choices: tests.flatMap((test) => test.choices), label };
    }
    if (typeof value === "function") {
      return { choices: [{ key: this.#key(value, true) }], label: value.name || "function" };
    }
    if (typeof value === "string") {
      this.checkEvent(value, true);
      return { choices: [{ event: value }], label: value };
    }
    if (!isObject(value)) {
      this.fail(name, "an event name, {event, selector}, a function or a list of those", value);
    }
    const entry = new Options(value, ["event", "selector", "label"], `${this.owner}'s ${name}`);
    const selector = entry.text("selector") || undefined;
    if (selector) native.checkSelector(selector, this.#joined ? "join" : "event");
    const event = entry.has("event") ? entry.text("event") : undefined;
    if (event !== undefined) this.checkEvent(event, false);
    const label = entry.text("label", event ?? selector ?? ANY_EVENT.label);
    return { choices: [{ event, selector }], label };
  }

  /** An event that never happened is allowed, with a warning, unless it is clearly a slip. */
  checkEvent(event: string, refuseSlip: boolean): void {
    const near = nearest(event, native.call("otherEventNames", event) as string[]);
    if (near === undefined) return;
    const [wrong, right] = [JSON.stringify(event), JSON.stringify(near)];
    const message = `${this.owner}: no event is named ${wrong}. Did you mean ${right}?`;
    if (refuseSlip && isSlip(event, near)) {
      throw new RangeError(`${message} If not, write {event: ${wrong}}`);
    }
    this.#warnings.push(message);
  }

  /** The keys of an option that holds one accessor or several. */
  values(name: string): number[] {
    const list = this.list(name);
    const names = list.map((item) => (typeof item === "string" ? item : "function"));
    if (list.length > 0) this.note(name, names.join(" and "));
    return list.map((item) => this.value(name, item));
  }

  /** From a function, a path, or the bare name of an event's property. */
  value(name: string, value: unknown): number {
    if (typeof value === "function") return this.#key(value, false);
    if (typeof value !== "string") this.fail(name, "a property, a path or a function", value);
    const ofRow = this.#joined && /^(event|user)\./.test(value);
    const ofEvent = EVENT_FIELDS.test(value) ? value : `properties.${value}`;
    const full = ofRow ? value : `${this.#joined ? "event." : ""}${ofEvent}`;
    const property = /^(?:event\.|user\.)?properties\.(.*)/.exec(full)?.[1];
    if (property !== undefined) this.#checkProperty(property, full.startsWith("user."));
    return this.#key(full, false);
  }

  #checkProperty(name: string, profile: boolean): void {
    const others = native.call("otherPropertyNames", { name, profile }) as string[];
    const near = others.includes(name.split(".")[0]) ? undefined : nearest(name, others);
    if (near === undefined) return;
    this.#warnings.push(
      `${this.owner}: no ${profile ? "profile" : "event"} has the property ` +
        `${JSON.stringify(name)}. Did you mean ${JSON.stringify(near)}?`,
    );
  }

  #key(accessor: unknown, truth: boolean): number {
    this.#truths.push(truth);
    return this.#keys.push(toAccessor(accessor, this.owner)) - 1;
  }

  /** Has the store skip the events that none of the tests can pass, if nothing else sees them. */
  narrowTo(tests: Test[]): void {
    const { source, steps } = this.#plan;
    const names = tests.flatMap((test) => test.choices.map((choice) => choice.event));
    if (steps.length > 0 || source.event_selectors?.length || names.includes(undefined)) return;
    const selectors = [...new Set(names)].map((event) => ({ event }));
    this.#plan = { source: { ...source, event_selectors: selectors }, steps };
  }

  /** The analysis, which yields its users, then, unless they are listed, their `counting`. */
  plan(options: object, counting: Step[] = []): Plan {
    const shared = { truths: this.#truths, warnings: this.#warnings, list_users: this.listsUsers };
    const text = `${this.owner}: ${this.#summary.join(", ")}`;
    const step: Step = {
      kind: "extension",
      name: this.owner,
      options: { ...options, ...shared, summary: text },
      keys: this.#keys,
      by_user: true,
    };
    const { source, steps } = this.#plan;
    return {
      source: this.#joined ? { ...source, lone_profiles: false } : source,
      steps: [...steps, step, ...(this.listsUsers ? [] : counting)],
    };
  }
}
