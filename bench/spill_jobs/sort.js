// Sorts rows of about 200 bytes, and keeps a few from all through the order.
const ROWS = 250_000;
const PADDING = "-".repeat(180);

function main() {
  return quern.reader({
    splits: _.range(params.splits ?? 32),
    *read(split) {
      for (let i = 0; i < ROWS; i++) yield Math.imul(split * ROWS + i, 2654435761) >>> 0;
    },
  })
    .map((n) => ({ n, text: n + PADDING }))
    .sortAsc("n")
    .filter((row) => row.n % 100_000 === 0 && row.text.length > 0);
}
