// What users under 40 do, by their plan.
function main() {
  return join(Events({ from_date: "2025-01-01", to_date: "2025-03-31" }), People(), { type: "inner" })
    .filter(function (row) {
      return row.user.properties.age < 40;
    })
    .groupBy(["user.properties.plan", "event.name"], mixpanel.reducer.count());
}
