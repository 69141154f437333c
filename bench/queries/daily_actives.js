// Distinct users for each day.
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupByUser(
      [(event) => new Date(event.time).toISOString().substr(0, 10)],
      mixpanel.reducer.null(),
    )
    .groupBy(["key.1"], mixpanel.reducer.count());
}
