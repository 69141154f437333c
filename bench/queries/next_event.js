// What users do straight after a search.
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupByUser(function (state, events) {
      state = state || { previous: null, next: {} };
      events.forEach(function (event) {
        if (state.previous === "Search") {
          state.next[event.name] = (state.next[event.name] || 0) + 1;
        }
        state.previous = event.name;
      });
      return state;
    })
    .map((user) => user.value.next)
    .reduce(mixpanel.reducer.object_merge())
    .map((counts) => _.pairs(counts))
    .flatten();
}
