// Many mappers split a line and use its pieces as keys. V8 makes a new string of each piece, in
// C++, only for it to be looked up and dropped. So the optimiser has them call this `split`, which
// gives strings that it has seen before, and remembers their numbers for `emit`.

import { ShortKeys } from "./short_keys";

/** From this many pieces on, it gives way to the built-in unless most were known. */
const TRIAL = 1 << 17;
const MOST_LEARNT = 1 << 17;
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
  /** Whether the table is its own, and not an emitter's. */
  private learns = true;

  /** `table` numbers some of `keys`. Without them, it keeps a table of the pieces that it meets. */
  use(table?: ShortKeys, keys: unknown[] = []): void {
    this.learns = !table;
    this.table = table ?? new ShortKeys();
    this.keys = keys;
    this.count = this.pieces = this.found = 0;
  }

  /** The key's place in `keys` if it is the next piece, and otherwise -1. */
  guess(key: unknown, keys: unknown[]): number {
    if (this.next >= this.count || keys !== this.keys) return -1;
    const id = ids[this.next++];
    // Unlike ===, this need not load the string to know that it is the same one.
    return id >= 0 && Object.is(keys[id], key) ? id : -1;
  }

  /** Gives nothing if the built-in should do it. */
  split(text: string, separator: number): string[] | undefined {
    const { table, keys, blanks } = this;
    if (text.length > LONGEST_TEXT) return undefined;
    if (this.pieces >= TRIAL && 2 * this.found < this.pieces) return undefined;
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
    if (this.learns && found < count && keys.length < MOST_LEARNT) {
      for (let i = 0; i < count; i++) if (ids[i] < 0) table.find(pieces[i], this.learn);
    }
    return pieces;
  }

  private readonly learn = (piece: string): number => this.keys.push(piece) - 1;
}

export const splitter = new KeySplitter();

/** `text.split(separator)`, for a separator of one character. */
export function split(text: string, separator: string): string[] {
  const pieces = typeof text === "string" ? splitter.split(text, separator.charCodeAt(0)) : undefined;
  return pieces ?? text.split(separator);
}
