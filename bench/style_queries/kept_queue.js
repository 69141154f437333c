// An experiment's analysis, which queues conversions until it has seen the exposure.
const isExposure = (e) => e.name === "Page View" && typeof e.properties.attr_4 === "boolean";
const isConversion = (e) => e.name === "Purchase" && e.properties.amount > 0;

function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .filter((e) => isExposure(e) || isConversion(e))
    .groupByUser((state, events) => {
      state = state || { exposure: null, queued: [] };
      for (const e of events) {
        if (isConversion(e)) state.queued.push(e);
        else if (!state.exposure) state.exposure = e;
      }
      return state;
    })
    .filter((user) => user.value.exposure)
    .map(({ value: { exposure, queued } }) => ({
      variation: exposure.properties.$browser,
      revenue: queued
        .filter((e) => e.time >= exposure.time)
        .reduce((total, e) => total + e.properties.amount, 0),
    }))
    .groupBy(["variation"], mixpanel.reducer.numeric_summary("revenue"));
}
