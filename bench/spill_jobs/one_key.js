// All values have one key, and reach the reducer sorted.
const ROWS = 250_000;
const PADDING = "-".repeat(180);

function main() {
  return quern.reader({
    splits: _.range(params.splits ?? 32),
    *read(split) {
      for (let i = 0; i < ROWS; i++) yield Math.imul(split * ROWS + i, 2654435761) >>> 0;
    },
  }).mapReduce({
    map: (n, emit) => emit("all", { n, text: n + PADDING }),
    sortValuesBy: "n",
    reduce(key, values) {
      let hash = 0;
      for (const value of values) hash = (Math.imul(hash, 31) + value.n + value.text.length) | 0;
      return hash;
    },
  });
}
