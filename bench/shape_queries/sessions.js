function main() {
  return Events().sessions().reduce(mixpanel.reducer.numeric_summary("duration"));
}
