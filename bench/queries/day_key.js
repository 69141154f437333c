// Each event's count for each day.
function getDay(event) {
  return new Date(event.time).toISOString().split("T")[0];
}

function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupBy([getDay, "name"], mixpanel.reducer.count());
}
