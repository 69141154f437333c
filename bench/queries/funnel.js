// How many users get how far, within a week of the first product that they view.
var STEPS = ["View Product", "Add to Cart", "Checkout", "Purchase"];
var WINDOW = 7 * 24 * 60 * 60 * 1000;

function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupByUser(function (state, events) {
      state = state || { step: 0, start: 0 };
      for (var i = 0; i < events.length && state.step < STEPS.length; i++) {
        var event = events[i];
        if (event.name !== STEPS[state.step]) continue;
        if (state.step === 0) state.start = event.time;
        if (event.time - state.start <= WINDOW) state.step++;
      }
      return state;
    })
    .filter((user) => user.value.step > 0)
    .groupBy(["value.step"], mixpanel.reducer.count());
}
