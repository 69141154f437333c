// The number of sessions, their events and their total length.
function main() {
  const { count, sum } = mixpanel.reducer;
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .sessions()
    .reduce([count(), sum("events"), sum("duration")]);
}
