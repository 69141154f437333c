const WEEK = 7 * 24 * 60 * 60 * 1000;
const FIRST_MONDAY = Date.UTC(2024, 11, 30);
const PERIODS = _.range(14);

const weekOf = (time) => Math.floor((time - FIRST_MONDAY) / WEEK);

// A bit for each week in which the user came back.
function returns(state, events) {
  const cohort = weekOf(events[0].time);
  let weeks = 0;
  for (let i = 1; i < events.length; i++) weeks |= 1 << (weekOf(events[i].time) - cohort);
  return { cohort, weeks };
}

function main() {
  const { count, sum } = mixpanel.reducer;
  const returned = PERIODS.map((period) => sum((user) => (user.value.weeks >> period) & 1));
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupByUser(returns)
    .groupBy(["value.cohort"], [count(), ...returned])
    .map(({ key, value: [size, ...users] }) => {
      const cohort = new Date(FIRST_MONDAY + key[0] * WEEK).toISOString().slice(0, 10);
      return PERIODS.map((period) => [cohort, period, size, users[period]]);
    })
    .flatten()
    .filter((row) => row[3] > 0);
}
