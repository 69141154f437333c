// Distinct users for each item of a list property, with no callback.
function main() {
  return Events({
    from_date: "2025-01-01", to_date: "2025-03-31",
    event_selectors: [{ selector: 'defined(properties["tags"]) and properties["$os"] != "Linux"' }],
  })
    .groupByUser([mixpanel.multiple_keys("properties.tags")], mixpanel.reducer.null())
    .groupBy([mixpanel.slice("key", 1)], mixpanel.reducer.count());
}
