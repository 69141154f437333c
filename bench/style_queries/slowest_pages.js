// The slowest view of each day, as a whole event, with no callback.
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupBy(
      [mixpanel.numeric_bucket("time", mixpanel.daily_time_buckets)],
      mixpanel.reducer.max_by("properties.load_ms"),
    )
    .sortDesc("value.properties.load_ms");
}
