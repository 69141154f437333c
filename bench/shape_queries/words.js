function main() {
  return Events()
    .flatMap((e) => e.properties.note.split(" "))
    .groupBy([(word) => word], mixpanel.reducer.count());
}
