// Activity by the month in which a profile was made, and the weeks since.
function main() {
  return join(Events({ from_date: "2025-01-01", to_date: "2025-03-31" }), People())
    .filter(function (row) { return row.event && row.user && row.user.properties.$created; })
    .groupBy([
      function (row) { return new Date(row.user.properties.$created).toISOString().slice(0, 7); },
      function (row) {
        return Math.floor((row.event.time - new Date(row.user.properties.$created)) / 6048e5);
      },
    ], mixpanel.reducer.count());
}
