// What is a reducer given? Switch Trace on, run this, and open the Reducers tab.

function tally(previous, orders) {
  const total = { orders: orders.length, revenue: 0 };
  for (const order of orders) total.revenue += Math.round(order.properties.amount);
  for (const part of previous) {
    total.orders += part.orders;
    total.revenue += part.revenue;
  }
  return total;
}

function main() {
  return Events({ event_selectors: [{ event: "Purchase" }] }).groupBy(["properties.$os"], tally);
}
