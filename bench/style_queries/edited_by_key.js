// A key function that trims each event before the reducer keeps one.
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .filter(function (e) { return e.name == "Purchase" || e.name == "Add to Cart"; })
    .groupBy([function (e) {
      var category = e.properties.category;
      delete e.properties.category;
      delete e.properties.$insert_id;
      e.properties.total = e.properties.price * e.properties.quantity;
      return category;
    }], mixpanel.reducer.max_by("properties.total"));
}
