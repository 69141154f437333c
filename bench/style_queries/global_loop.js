// Undeclared loop variables in a per-user reducer: hours from signing up to buying.
/* global i:writable, ev:writable, hours:writable */
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupByUser(function (state, events) {
      state = state || {};
      for (i = 0; i < events.length; i++) {
        ev = events[i];
        if (ev.name == "Sign Up" && !state.signedUp) state.signedUp = ev.time;
        if (ev.name == "Purchase" && state.signedUp && !state.bought) state.bought = ev.time;
      }
      return state;
    })
    .filter(function (user) { return user.value.bought; })
    .map(function (user) {
      hours = (user.value.bought - user.value.signedUp) / 36e5;
      return hours;
    })
    .reduce(mixpanel.reducer.numeric_summary());
}
