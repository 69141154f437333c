// What is a reducer given? Switch Trace on, run this, and open the Reducers tab.

function revenue(previous, items) {
  let total = 0;
  for (const part of previous) total += part; // What other calls returned.
  for (const order of items) total += Math.round(order.properties.amount);
  return total;
}

function main() {
  return Events({ event_selectors: [{ event: "Purchase" }] }).groupBy(["properties.$os"], revenue);
}
