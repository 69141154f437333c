// Orders and revenue for each plan, which is a property of the buyer's profile.

function main() {
  const purchases = Events({ event_selectors: [{ event: "Purchase" }] });
  return join(purchases, People(), { type: "inner" })
    .groupBy(["user.properties.plan"], mixpanel.reducer.numeric_summary("event.properties.amount"))
    .map(({ key, value }) => ({ plan: key[0], orders: value.count, revenue: Math.round(value.sum) }))
    .sortDesc("revenue");
}
