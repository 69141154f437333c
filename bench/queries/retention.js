// Of the users first seen in each week, how many are active each number of weeks later.
var WEEK = 7 * 24 * 60 * 60 * 1000;
var FIRST_MONDAY = Date.UTC(2024, 11, 30);

function weekOf(time) {
  return Math.floor((time - FIRST_MONDAY) / WEEK);
}

function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupByUser(function (state, events) {
      state = state || { cohort: weekOf(events[0].time), active: {} };
      _.each(events, function (event) {
        state.active[weekOf(event.time) - state.cohort] = true;
      });
      return state;
    })
    .map(function (user) {
      return _.keys(user.value.active).map(function (week) {
        return { cohort: user.value.cohort, week: Number(week) };
      });
    })
    .flatten()
    .groupBy(["cohort", "week"], mixpanel.reducer.count());
}
