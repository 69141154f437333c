// Users and revenue, by the first campaign that brought each user.
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupByUser(function (state, events) {
      state = state || { source: null, revenue: 0 };
      for (var i = 0; i < events.length; i++) {
        var properties = events[i].properties;
        if (!state.source && properties.utm_source) state.source = properties.utm_source;
        if (events[i].name == "Purchase") state.revenue += properties.amount;
      }
      return state;
    })
    .groupBy(
      [(user) => user.value.source || "organic"],
      [mixpanel.reducer.count(), mixpanel.reducer.sum("value.revenue")],
    );
}
