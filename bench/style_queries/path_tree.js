// A tree of the first four things that users do after each search.
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupByUser(function (state, events) {
      state = state || { tree: {}, node: null, depth: 0 };
      events.forEach(function (e) {
        if (state.node && state.depth < 4) {
          var child = (state.node[e.name] = state.node[e.name] || { count: 0, next: {} });
          child.count++;
          state.node = child.next;
          state.depth++;
        } else if (e.name === "Search") {
          state.node = state.tree;
          state.depth = 0;
        }
      });
      return state;
    })
    .map(function (user) { return user.value.tree; })
    .reduce(mixpanel.reducer.object_merge());
}
