// A histogram of how many events each user has.
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupByUser(mixpanel.reducer.count())
    .groupBy([mixpanel.numeric_bucket("value", { bucket_size: 10 })], mixpanel.reducer.count());
}
