// Every key is distinct, so nothing combines.
const ROWS = 250_000;
const PADDING = "-".repeat(180);

function main() {
  return quern.reader({
    splits: _.range(params.splits ?? 32),
    *read(split) {
      for (let i = 0; i < ROWS; i++) yield Math.imul(split * ROWS + i, 2654435761) >>> 0;
    },
  })
    .groupBy([(n) => n + PADDING], mixpanel.reducer.count())
    .reduce([mixpanel.reducer.count(), mixpanel.reducer.max("value")]);
}
