// How many users reach each step within an hour of any product that they view.
function main() {
  const steps = ["View Product", "Add to Cart", "Checkout", "Purchase"];
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .funnel({ steps, window: "1h", entry: "best", grace: 0 })
    .map((row) => [row.step, row.users]);
}
