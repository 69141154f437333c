// A per-user reducer written with array methods, spread and nested values.
const tagsOf = (event) => [].concat(event.properties.tags ?? []);

function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupByUser((state, events) => {
      const carted = events.filter((e) => e.name === "Add to Cart");
      const bought = new Set(
        events.filter((e) => e.name === "Purchase").map((e) => e.properties.product_id),
      );
      const left = carted.filter((e) => !bought.has(e.properties.product_id));
      return {
        ...state,
        abandoned: left.length,
        onSale: left.some((e) => tagsOf(e).includes("sale")),
        fromApi: events.some((e) => e.properties.attr_8?.source === "api"),
      };
    })
    .filter((user) => user.value.abandoned > 0)
    .reduce([
      mixpanel.reducer.avg("value.abandoned"),
      mixpanel.reducer.sum((user) => (user.value.onSale && user.value.fromApi ? 1 : 0)),
    ]);
}
