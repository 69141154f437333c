function main() {
  return Events()
    .groupBy(["properties.country", "distinct_id"], mixpanel.reducer.sum("properties.amount"))
    .applyGroupLimits([10, 5], 40);
}
