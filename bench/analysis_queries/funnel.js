// How many users reach each step within a week of the first product that they view.
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .funnel({ steps: ["View Product", "Add to Cart", "Checkout", "Purchase"], grace: 0 })
    .map((row) => [row.step, row.users]);
}
