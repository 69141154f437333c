// Sessions that end after 30 idle minutes, without and with a cut at midnight.

// The publisher added these rows as outcomes. No user did them.
const OUTCOMES = ["passed", "lost"];
const GAP = 30 * 60 * 1000;
const DAY = 24 * 60 * 60 * 1000;

function sessionsOf(events, cut) {
  const sessions = [];
  let last = -Infinity;
  for (const event of events) {
    const newDay = Math.floor(event.time / DAY) !== Math.floor(last / DAY);
    if (event.time - last > GAP || (cut && newDay)) {
      sessions.push({ cut, events: 1, duration: 0 });
    } else {
      sessions[sessions.length - 1].events++;
      sessions[sessions.length - 1].duration += event.time - last;
    }
    last = event.time;
  }
  return sessions;
}

function main() {
  const { count, sum } = mixpanel.reducer;
  return Events()
    .filter((event) => !OUTCOMES.includes(event.name))
    .groupByUser((state, events) => [...sessionsOf(events, false), ...sessionsOf(events, true)])
    .map((user) => user.value)
    .flatten()
    .groupBy(["cut"], [count(), sum((session) => +(session.events === 1)), sum("duration")])
    .map(({ key, value }) => ({
      midnight_cut: key[0],
      sessions: value[0],
      one_event_sessions: value[1],
      total_duration_ms: value[2],
    }));
}
