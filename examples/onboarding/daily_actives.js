// Events and distinct users for each day of Retentioneering's mobile onboarding log.

// The publisher added these rows as outcomes. No user did them.
const OUTCOMES = ["passed", "lost"];

function main() {
  return Events()
    .filter((event) => !OUTCOMES.includes(event.name))
    .groupByUser(
      [(event) => new Date(event.time).toISOString().slice(0, 10)],
      mixpanel.reducer.count(),
    )
    .groupBy(["key.1"], [mixpanel.reducer.sum("value"), mixpanel.reducer.count()])
    .map(({ key: [day], value: [events, users] }) => ({ day, events, users }));
}
