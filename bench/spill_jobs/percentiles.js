// Exact percentiles of one group of distinct numbers.
const ROWS = 6_600_000;

function main() {
  return quern.reader({
    splits: _.range(params.splits ?? 32),
    *read(split) {
      for (let i = 0; i < ROWS; i++) yield Math.imul(split * ROWS + i, 2654435761) >>> 0;
    },
  }).reduce(mixpanel.reducer.numeric_percentiles((n) => n / 7, [50, 99]));
}
