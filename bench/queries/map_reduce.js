// What goes into carts in each category, by a map and a merging reducer.
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .filter((e) => e.name == "Add to Cart")
    .map((e) => ({
      category: e.properties.category,
      units: e.properties.quantity,
      worth: e.properties.price * e.properties.quantity,
    }))
    .groupBy(["category"], function (previous, items) {
      var total = { lines: items.length, units: 0, worth: 0 };
      _.each(items, function (item) {
        total.units += item.units;
        total.worth += item.worth;
      });
      _.each(previous, function (part) {
        total.lines += part.lines;
        total.units += part.units;
        total.worth += part.worth;
      });
      return total;
    });
}
