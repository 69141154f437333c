// A join narrowed by selectors on both sides, with no callback.
function main() {
  return join(Events({ from_date: "2025-01-01", to_date: "2025-03-31" }), People(), {
    type: "left",
    selectors: [
      { event: "Purchase", selector: 'user["plan"] != "free"' },
      { event: "Add to Cart", selector: 'number(properties["attr_3"]) > 5 and user["age"] < 50' },
    ],
  }).groupBy(
    ["user.properties.$country_code", "event.name"],
    mixpanel.reducer.numeric_summary("event.properties.price"),
  );
}
