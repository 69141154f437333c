// Many mappers split a line and emit its pieces as keys. V8 makes a new string of each piece, in
// C++, only for it to be looked up and dropped. So while a mapper runs, `split` is a function that
// gives the strings that are already keys, and remembers their numbers for `emit`.

import type { Callback } from "./native";
import { LONGEST, type ShortKeys } from "./short_keys";

const builtIn: unknown = String.prototype.split;
/** After this many pieces, it stops unless most were keys. */
const TRIAL = 1 << 17;

/** One object serves all emitters, so that a mapper's call site sees only one function. */
class KeySplitter {
  private table: ShortKeys | undefined;
  private keys: unknown[] = [];
  /** The number of each piece of the last split, or -1. The script need not emit them in order. */
  private readonly ids = new Int32Array(256);
  private count = 0;
  private next = 0;
  private pieces = 0;
  private found = 0;

  /** Starts the trial again. */
  reset(): void {
    this.pieces = this.found = 0;
  }

  /** `table` numbers some of `keys`. */
  during<T>(table: ShortKeys, keys: unknown[], work: () => T): T {
    this.table = table;
    this.keys = keys;
    const pays = this.pieces < TRIAL || 2 * this.found > this.pieces;
    if (pays && String.prototype.split === builtIn) Reflect.set(String.prototype, "split", split);
    try {
      return work();
    } finally {
      if (String.prototype.split === split) Reflect.set(String.prototype, "split", builtIn);
      this.count = 0;
      this.keys = [];
      this.table = undefined;
    }
  }

  /** The key's number if it is the next piece, and otherwise -1. */
  guess(key: string): number {
    if (this.next >= this.count) return -1;
    const id = this.ids[this.next++ & 0xff];
    return id >= 0 && this.keys[id] === key ? id : -1;
  }

  split(text: string, separator: number): string[] | undefined {
    const { table, keys, ids } = this;
    if (table === undefined) return undefined;
    const pieces: string[] = [];
    let found = 0;
    for (let start = 0, end = 0; start <= text.length; start = ++end) {
      let low = 1;
      let middle = 0;
      let high = 0;
      let all = 0;
      for (let unit; end < text.length && (unit = text.charCodeAt(end)) !== separator; end++) {
        all |= unit;
        high = (high << 8) | (middle >>> 24);
        middle = (middle << 8) | (low >>> 24);
        low = (low << 8) | unit;
      }
      const id = all <= 0xff && end - start <= LONGEST ? table.lookUp(low, middle, high) : -1;
      ids[pieces.length & 0xff] = id;
      pieces.push(id >= 0 ? (keys[id] as string) : text.slice(start, end));
      found += id >= 0 ? 1 : 0;
    }
    this.count = pieces.length;
    this.next = 0;
    this.pieces += pieces.length;
    this.found += found;
    return pieces;
  }
}

export const splitter = new KeySplitter();

const { split } = {
  split(this: unknown, separator: unknown, limit?: unknown): string[] {
    const simple = typeof separator === "string" && separator.length === 1 && limit === undefined;
    return (
      (simple && typeof this === "string" ? splitter.split(this, separator.charCodeAt(0)) : undefined) ??
      (Reflect.apply(builtIn as Callback, this, [separator, limit]) as string[])
    );
  },
};
