function main() {
  return Events()
    .map((e) => Object.keys(e.properties))
    .flatten()
    .groupBy([(name) => name], mixpanel.reducer.count());
}
