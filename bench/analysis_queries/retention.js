// Of the users first seen in each week, how many come back in each week after.
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .retention({ unit: "week", periods: 13, align: "calendar", mode: "on", cohort: "first" })
    .filter((row) => row.users > 0)
    .map((row) => [row.cohort, row.period, row.size, row.users]);
}
