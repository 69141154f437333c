// The 20 most viewed of 40,000 products.
function main() {
  return Events({
    from_date: "2025-01-01",
    to_date: "2025-03-31",
    event_selectors: [{ event: "View Product" }],
  })
    .groupBy(["properties.product_id"], mixpanel.reducer.count())
    .reduce(mixpanel.reducer.top(20))
    .flatten();
}
