function main() {
  return Events().groupBy(["name", "properties.country"], mixpanel.reducer.avg("properties.amount"));
}
