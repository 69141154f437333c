const STEPS = ["View Product", "Add to Cart", "Checkout", "Purchase"];
const WINDOW = 60 * 60 * 1000;

// Keeps, for each step, the latest entry from which it has been reached.
function depth(state, events) {
  const entries = [-Infinity, -Infinity, -Infinity, -Infinity];
  let deepest = 0;
  for (let i = 0; i < events.length && deepest < STEPS.length; i++) {
    const step = STEPS.indexOf(events[i].name);
    if (step < 0) continue;
    const entry = step === 0 ? events[i].time : entries[step - 1];
    if (events[i].time - entry > WINDOW) continue;
    entries[step] = entry;
    deepest = Math.max(deepest, step + 1);
  }
  return deepest;
}

function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupByUser(depth)
    .reduce(STEPS.map((name, i) => mixpanel.reducer.sum((user) => +(user.value > i))))
    .map((counts) => counts.map((users, i) => [i + 1, users]))
    .flatten();
}
