// The reducer ignores its state, so it needs all of a user's events in one call.
function main() {
  return Events()
    .groupByUser((_, events) => events.map((e) => e.properties.page).sort()[events.length >> 1])
    .groupBy(["value"], mixpanel.reducer.count());
}
