// Traffic and load time by browser, over one week.
function main() {
  return Events({ from_date: "2025-02-10", to_date: "2025-02-16" }).groupBy(
    ["properties.$browser"],
    [mixpanel.reducer.count(), mixpanel.reducer.avg("properties.load_ms")],
  );
}
