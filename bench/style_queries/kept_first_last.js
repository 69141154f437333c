// Whole events kept in each user's state, and read by a later step.
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupByUser(function (state, events) {
      return { first: state ? state.first : events[0], last: events[events.length - 1] };
    })
    .filter(function (user) { return user.value.last.time - user.value.first.time > 864e5; })
    .groupBy([
      function (user) { return user.value.first.properties.utm_source || "direct"; },
      "value.last.name",
    ], mixpanel.reducer.count());
}
