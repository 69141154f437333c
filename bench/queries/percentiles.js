// Exact percentiles of a page's load time, by operating system.
function main() {
  return Events({
    from_date: "2025-01-01",
    to_date: "2025-03-31",
    event_selectors: [{ event: "Page View" }],
  })
    .groupBy(
      ["properties.$os"],
      mixpanel.reducer.numeric_percentiles("properties.load_ms", [50, 90, 99]),
    )
    .map((row) => ({ os: row.key[0], load_ms: _.pluck(row.value, "value") }));
}
