// How many visitors get through each step of buying, within a week of viewing their first product.

const STEPS = ["View Product", "Add to Cart", "Checkout", "Purchase"];
const WINDOW = 7 * 24 * 60 * 60 * 1000;

// Gets one user's events, in time order.
function progress(state, events) {
  state = state || { steps: 0, start: 0 };
  for (const event of events) {
    if (event.name !== STEPS[state.steps]) continue;
    if (state.steps === 0) state.start = event.time;
    if (event.time - state.start <= WINDOW) state.steps++;
  }
  return state;
}

function main() {
  const reached = STEPS.map((name, i) => mixpanel.reducer.sum((user) => +(user.value.steps > i)));
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupByUser(progress)
    .reduce(reached)
    .map((counts) =>
      counts.map((users, i) => ({
        step: STEPS[i],
        users,
        percent: Math.round((1000 * users) / counts[0]) / 10,
      })),
    )
    .flatten();
}
