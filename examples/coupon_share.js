// The share of each country's orders that used a coupon, by a custom reducer that merges.

// `previous` holds what this function returned for other orders of the same country.
function tally(previous, orders) {
  const total = { orders: orders.length, coupons: 0 };
  for (const order of orders) {
    if (order.properties.coupon) total.coupons++;
  }
  for (const part of previous) {
    total.orders += part.orders;
    total.coupons += part.coupons;
  }
  return total;
}

function main() {
  return Events()
    .filter((event) => event.name === "Purchase")
    .groupBy(["properties.country"], tally)
    .map(({ key, value }) => ({
      country: key[0],
      orders: value.orders,
      percent: Math.round((100 * value.coupons) / value.orders),
    }));
}
