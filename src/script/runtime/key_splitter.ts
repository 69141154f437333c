// Many mappers split a line and emit its pieces as keys. V8 makes a new string of each piece, in
// C++, only for it to be looked up and dropped. So while a mapper runs, `split` is a function that
// gives the strings that are already keys, and remembers their numbers for `emit`.

import type { Callback } from "./native";
import { ShortKeys } from "./short_keys";

const builtIn: unknown = String.prototype.split;
/** From this many pieces on, it gives way to the built-in unless most were keys. */
const TRIAL = 1 << 17;
const LONGEST_TEXT = 4096;

// These describe the last split.
const bytes = new Uint8Array(LONGEST_TEXT + 16);
const view = new DataView(bytes.buffer);
const ends = new Int32Array(LONGEST_TEXT + 1);
/** The number of each piece, or -1. */
const ids = new Int32Array(LONGEST_TEXT + 1);

/** Fills `bytes` and `ends` with no branch. Returns the number of pieces, or 0 beyond Latin-1. */
function scan(text: string, separator: number): number {
  let count = 0;
  let all = 0;
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    all |= unit;
    bytes[i] = unit;
    ends[count] = i;
    count = (count + (((unit ^ separator) - 1) >>> 31)) | 0;
  }
  ends[count] = text.length;
  return all > 0xff ? 0 : count + 1;
}

/** One object serves all emitters, so that a mapper's call site sees only one function. */
class KeySplitter {
  private table = new ShortKeys();
  private keys: unknown[] = [];
  private readonly blanks: string[] = [];
  private count = 0;
  private next = 0;
  private pieces = 0;
  private found = 0;

  /** Leaves alone a `split` that the script has replaced. */
  start(): void {
    this.pieces = this.found = 0;
    if (String.prototype.split === builtIn) Reflect.set(String.prototype, "split", split);
  }

  stop(): void {
    if (String.prototype.split === split) Reflect.set(String.prototype, "split", builtIn);
  }

  stopUnlessItPays(): void {
    if (this.pieces >= TRIAL && 2 * this.found < this.pieces) this.stop();
  }

  /** `table` numbers some of `keys`. */
  use(table: ShortKeys, keys: unknown[]): void {
    this.table = table;
    this.keys = keys;
    this.count = 0;
  }

  /** The key's number if it is the next piece, and otherwise -1. */
  guess(key: unknown): number {
    if (this.next >= this.count) return -1;
    const id = ids[this.next++];
    // Unlike ===, this need not load the string to know that it is the same one.
    return id >= 0 && Object.is(this.keys[id], key) ? id : -1;
  }

  /** Gives nothing if the built-in should do it. */
  split(text: string, separator: number): string[] | undefined {
    const { table, keys, blanks } = this;
    if (text.length > LONGEST_TEXT) return undefined;
    const count = scan(text, separator);
    this.count = count;
    this.next = 0;
    this.pieces += count || text.length >> 3;
    if (count === 0) return undefined;
    // In a loop of their own, the lookups miss the cache side by side.
    for (let i = 0, start = 0; i < count; start = ends[i++] + 1) {
      ids[i] = table.lookUp(view, start, ends[i] - start);
    }
    while (blanks.length < count) blanks.push("");
    const pieces = blanks.slice(0, count);
    let found = 0;
    for (let i = 0, start = 0; i < count; start = ends[i++] + 1) {
      pieces[i] = ids[i] >= 0 ? (keys[ids[i]] as string) : text.slice(start, ends[i]);
      found += ids[i] >= 0 ? 1 : 0;
    }
    this.found += found;
    return pieces;
  }
}

export const splitter = new KeySplitter();

const { split } = {
  split(this: unknown, separator: unknown, limit?: unknown): string[] {
    const simple = typeof separator === "string" && separator.length === 1 && limit === undefined;
    const pieces =
      simple && typeof this === "string" ? splitter.split(this, separator.charCodeAt(0)) : undefined;
    return pieces ?? (Reflect.apply(builtIn as Callback, this, [separator, limit]) as string[]);
  },
};
