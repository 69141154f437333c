function main() {
  return Events()
    .groupBy(["name"], quern.reducer.collect("properties.page"))
    .map((group) => [group.key[0], group.value.length]);
}
