// A reducer that ignores its partial results, and so gets each group whole.
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .filter(function (e) { return e.properties.product_id; })
    .groupBy(["properties.category"], function (accumulators, items) {
      return {
        users: new Set(items.map(function (e) { return e.distinct_id; })).size,
        products: _.size(_.countBy(items, function (e) { return e.properties.product_id; })),
      };
    });
}
