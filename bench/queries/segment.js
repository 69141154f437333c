// Views of dearer products on phones, by country and category.
function main() {
  return Events({
    from_date: "2025-01-01",
    to_date: "2025-03-31",
    event_selectors: [{
      event: "View Product",
      selector: 'properties["price"] >= 20 and properties["$os"] in ["iOS", "Android"]',
    }],
  }).groupBy(["properties.mp_country_code", "properties.category"], mixpanel.reducer.count());
}
