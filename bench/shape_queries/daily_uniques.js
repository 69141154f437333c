function main() {
  return Events()
    .groupByUser([(e) => new Date(e.time).toISOString().slice(0, 10)], mixpanel.reducer.null())
    .groupBy(["key.1"], mixpanel.reducer.count());
}
