// A large result: whole events, sorted by time.
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .filter(function (event) { return _.contains(["Checkout", "Purchase"], event.name); })
    .sortAsc("time");
}
