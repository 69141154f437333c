// Finds the name that a misspelt one was meant to be.

/** Names that differ only in case, spaces, dashes, underscores or a $ count as equal. */
function fold(name: string): string {
  return name.toLowerCase().replace(/[\s_$-]/g, "");
}

/** The edits between two names: a letter added, dropped or changed, or two swapped. */
function distance(first: string, second: string): number {
  const [a, b] = [fold(first).slice(0, 100), fold(second).slice(0, 100)];
  let older: number[] = [];
  let last = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      if (swapped) row[j] = Math.min(row[j], older[j - 2] + 1);
    }
    [older, last] = [last, row];
  }
  return last[b.length];
}

export function nearest(word: string, words: readonly string[]): string | undefined {
  let best: string | undefined;
  let least = Infinity;
  for (const other of words) {
    const edits = distance(word, other);
    if (edits < least) [best, least] = [other, edits];
  }
  return best;
}

/** Whether a name is so like another that it can only be a slip. "step3" is no slip for "step2". */
export function isSlip(name: string, other: string): boolean {
  const digits = (text: string): string => text.replace(/\D/g, "");
  const allowed = name.length < 4 ? 0 : name.length < 12 ? 1 : 2;
  return digits(name) === digits(other) && distance(name, other) <= allowed;
}
