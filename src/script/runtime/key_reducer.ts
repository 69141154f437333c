// The reduce side of mapReduce, when the reducer is a function.

import { loopSupport } from "./loop_support";
import { isObject } from "./native";
import { Operator, type Work } from "./operator";

const { current } = loopSupport;

/** ValueRuns of exec/script_engine.h. */
type Runs = [keys: unknown[], starts: Int32Array, values: unknown[], open: boolean, continued: boolean];

class Cursor {
  private runs: Runs | undefined;
  private next = 0;

  constructor(private readonly more: () => unknown) {
    this.fetch();
  }

  /** Whether there is another key. The last one's values must all have been taken. */
  advance(): boolean {
    if (this.next === this.runs?.[0].length) this.fetch();
    return this.runs !== undefined;
  }

  key(): unknown {
    return this.runs?.[0][this.next];
  }

  take(): unknown[] {
    if (!this.runs) return [];
    const [, starts, values] = this.runs;
    return values.slice(starts[this.next], starts[++this.next]);
  }

  /** More values of the key that was last taken, if it has any. */
  rest(): unknown[] | undefined {
    if (this.next !== this.runs?.[0].length || !this.runs[3]) return undefined;
    return this.fetch()?.[4] ? this.take() : undefined;
  }

  private fetch(): Runs | undefined {
    this.runs = undefined;
    this.next = 0;
    return (this.runs = this.more() as Runs | undefined);
  }
}

/** The values of a key that has too many to hold. One loop over them reads them from disk. */
class Overflow {
  private state: "unread" | "streamed" | "loaded" = "unread";
  /** Acts as an array. Any use of it but a loop loads all the values. */
  readonly values: unknown[];

  constructor(
    private readonly head: unknown[],
    private readonly cursor: Cursor,
  ) {
    const streaming: Record<PropertyKey, unknown> = {
      [Symbol.iterator]: () => this.stream(),
      values: () => this.stream(),
      forEach: (visit: () => void) => {
        this.stream().forEach(visit);
      },
      reduce: (...args: [() => unknown]) => this.stream().reduce(...args),
    };
    this.values = new Proxy(head, {
      get: (_, name): unknown =>
        this.state === "unread" && Object.hasOwn(streaming, name)
          ? streaming[name]
          : Reflect.get(this.load(), name),
      has: (_, name) => name in this.load(),
      ownKeys: () => Reflect.ownKeys(this.load()),
      set: (_, name, value) => Reflect.set(this.load(), name, value),
    });
  }

  /** Leaves the cursor after the key, and gives what stands for the reducer's result. */
  close(result: unknown): unknown {
    if (this.state === "unread" && isObject(result)) this.load();
    const kept = result === this.values ? this.load() : result;
    if (this.state === "unread") this.state = "streamed";
    while (this.cursor.rest());
    return kept;
  }

  private claim(state: "streamed" | "loaded"): void {
    if (this.state !== "unread") {
      throw new Error("this key's values exceed memory, so reduce can read them only once");
    }
    this.state = state;
  }

  private *stream(): Generator<unknown, undefined> {
    this.claim("streamed");
    yield* this.head.splice(0);
    for (let part = this.cursor.rest(); part; part = this.cursor.rest()) yield* part;
  }

  private load(): unknown[] {
    if (this.state === "loaded") return this.head;
    this.claim("loaded");
    for (let part = this.cursor.rest(); part; part = this.cursor.rest()) {
      for (const value of part) this.head.push(value);
    }
    return this.head;
  }
}

export class KeyReducer extends Operator {
  protected *begin(_task: number, room: number, more: () => unknown): Work {
    for (const cursor = new Cursor(more); cursor.advance(); ) {
      const key = cursor.key();
      if (this.out.push({ key, value: this.reduce(key, cursor, room) }) > this.rows) yield;
    }
  }

  private reduce(key: unknown, cursor: Cursor, room: number): unknown {
    const { callback } = this;
    const values = cursor.take();
    current.input = { key, values };
    for (let part = cursor.rest(); part; part = cursor.rest()) {
      for (const value of part) values.push(value);
      if (values.length <= room) continue;
      const overflow = new Overflow(values, cursor);
      return overflow.close(callback(key, overflow.values));
    }
    return callback(key, values);
  }
}
