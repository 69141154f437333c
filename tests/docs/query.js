function main() {
  return Events(params).groupBy(["name"], mixpanel.reducer.count());
}
