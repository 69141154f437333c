function path(state, events) {
  const names = [];
  for (let i = 0; i < events.length && names.length < 4; i++) {
    if (names.length > 0 || events[i].name === "Search") names.push(events[i].name);
  }
  return names.join(">");
}

function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupByUser(path)
    .filter((user) => user.value !== "")
    .groupBy(["value"], mixpanel.reducer.count())
    .sortDesc("value")
    .map((row) => ({ path: row.key[0].split(">"), users: row.value }));
}
