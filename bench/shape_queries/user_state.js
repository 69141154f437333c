function main() {
  return Events()
    .groupByUser((state, events) => {
      state = state || { spent: 0, seen: {} };
      for (const e of events) {
        state.spent += e.properties.amount;
        state.seen[e.name] = e.time;
      }
      return state;
    })
    .groupBy([(user) => Object.keys(user.value.seen).length], mixpanel.reducer.avg("value.spent"));
}
