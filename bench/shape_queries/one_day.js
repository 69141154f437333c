function main() {
  return Events({ from_date: "2024-02-01", to_date: "2024-02-01" }).groupBy(
    ["name"],
    quern.reducer.unique("distinct_id"),
  );
}
