// Sessions that end after 30 idle minutes: how many, and their total length.
const GAP = 30 * 60 * 1000;

function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupByUser((state, events) => {
      state = state || { sessions: 0, duration: 0, last: -Infinity };
      for (const event of events) {
        const idle = event.time - state.last;
        if (idle > GAP) {
          state.sessions += 1;
        } else {
          state.duration += idle;
        }
        state.last = event.time;
      }
      return state;
    })
    .reduce([mixpanel.reducer.sum("value.sessions"), mixpanel.reducer.sum("value.duration")]);
}
