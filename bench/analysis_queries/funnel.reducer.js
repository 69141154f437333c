const STEPS = ["View Product", "Add to Cart", "Checkout", "Purchase"];
const WINDOW = 7 * 24 * 60 * 60 * 1000;

function depth(state, events) {
  let step = 0;
  let start = 0;
  for (let i = 0; i < events.length && step < STEPS.length; i++) {
    if (events[i].name !== STEPS[step]) continue;
    if (step === 0) start = events[i].time;
    if (events[i].time - start > WINDOW) break;
    step++;
  }
  return step;
}

function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupByUser(depth)
    .reduce(STEPS.map((name, i) => mixpanel.reducer.sum((user) => +(user.value > i))))
    .map((counts) => counts.map((users, i) => [i + 1, users]))
    .flatten();
}
