// How often each event happened.
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupBy(["name"], mixpanel.reducer.count());
}
