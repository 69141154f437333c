const GAP = 30 * 60 * 1000;
const DAY = 24 * 60 * 60 * 1000;

function totals(state, events) {
  let sessions = 0;
  let duration = 0;
  let last = -Infinity;
  for (const event of events) {
    if (event.time - last > GAP || last < Math.floor(event.time / DAY) * DAY) {
      sessions++;
    } else {
      duration += event.time - last;
    }
    last = event.time;
  }
  return { sessions, events: events.length, duration };
}

function main() {
  const { sum } = mixpanel.reducer;
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupByUser(totals)
    .reduce([sum("value.sessions"), sum("value.events"), sum("value.duration")]);
}
