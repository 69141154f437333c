// The number and the length of visits, by the event that they end with.

function main() {
  const { avg, count } = mixpanel.reducer;
  return Events()
    .sessions({ gap: "30m" })
    .groupBy(["last_event"], [count(), avg("duration"), avg("events")])
    .map(({ key: [last_event], value: [sessions, duration, events] }) => ({
      last_event,
      sessions,
      seconds: Math.round(duration / 1000),
      events: Math.round(events * 10) / 10,
    }))
    .sortDesc("sessions");
}
