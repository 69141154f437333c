// A Map hashes each new string in a call to C++, and then compares it with one elsewhere on the
// heap. Most keys are short, and this finds those several times faster.

/** A string is three little-endian words: its bytes, zeros, and last its length plus 1. */
const LONGEST = 11;
/** For each length, the bits of the three words that the bytes fill. */
const MASKS = Int32Array.from({ length: 3 * (LONGEST + 1) }, (_, i) => {
  const bytes = Math.floor(i / 3) - 4 * (i % 3);
  return 2 ** (8 * Math.min(Math.max(bytes, 0), 4)) - 1;
});
const FIRST_BITS = 6;

/** Numbers for strings of up to LONGEST Latin-1 characters. */
export class ShortKeys {
  /** Three words of a string, and then its number plus 1. A free slot is all 0. */
  private slots = new Int32Array(4 << FIRST_BITS);
  private shift = 32 - FIRST_BITS;
  private size = 0;

  /** `add` gives the number of a string that is new. Returns -1 for one that is not short. */
  find(key: string, add: (key: string) => number): number {
    if (key.length > LONGEST) return -1;
    let low = 0;
    let middle = 0;
    let high = 0;
    let all = 0;
    for (let i = key.length - 1; i >= 0; i--) {
      const unit = key.charCodeAt(i);
      all |= unit;
      high = (high << 8) | (middle >>> 24);
      middle = (middle << 8) | (low >>> 24);
      low = (low << 8) | unit;
    }
    high |= (key.length + 1) << 24;
    if (all > 0xff) return -1;
    const found = this.get(low, middle, high);
    return found >= 0 ? found : this.add(low, middle, high, add(key));
  }

  /** The number of any three words, or -1. */
  get(low: number, middle: number, high: number): number {
    return this.slots[this.probe(low, middle, high) + 3] - 1;
  }

  /** Gives the number to words that have none, and returns it. */
  add(low: number, middle: number, high: number, number: number): number {
    this.put(this.probe(low, middle, high), low, middle, high, number + 1);
    if (++this.size * 8 > this.slots.length) this.grow();
    return number;
  }

  /** The number of the string with these bytes, or -1. `view` has 12 bytes from `start`. */
  lookUp(view: DataView, start: number, length: number): number {
    if (length > LONGEST) return -1;
    return this.get(
      view.getInt32(start, true) & MASKS[3 * length],
      view.getInt32(start + 4, true) & MASKS[3 * length + 1],
      (view.getInt32(start + 8, true) & MASKS[3 * length + 2]) | ((length + 1) << 24),
    );
  }

  /** The slot that has these words, or else the free one where they belong. */
  private probe(low: number, middle: number, high: number): number {
    const { slots } = this;
    const mixed = low ^ Math.imul(middle ^ Math.imul(high, 0x85ebca6b), 0xc2b2ae35);
    let at = (Math.imul(mixed ^ (mixed >>> 15), 0x9e3779b1) >>> this.shift) << 2;
    while (
      (slots[at] !== low || slots[at + 1] !== middle || slots[at + 2] !== high) &&
      slots[at + 3] !== 0
    ) {
      at = (at + 4) & (slots.length - 1);
    }
    return at;
  }

  private put(at: number, low: number, middle: number, high: number, value: number): void {
    this.slots[at] = low;
    this.slots[at + 1] = middle;
    this.slots[at + 2] = high;
    this.slots[at + 3] = value;
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Int32Array(2 * old.length);
    this.shift--;
    for (let at = 0; at < old.length; at += 4) {
      if (old[at + 3] === 0) continue;
      const free = this.probe(old[at], old[at + 1], old[at + 2]);
      this.put(free, old[at], old[at + 1], old[at + 2], old[at + 3]);
    }
  }
}
