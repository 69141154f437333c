// Errors by code and app version. Under one event in a hundred has a code.
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .filter((e) => e.properties.error_code !== undefined)
    .groupBy(["properties.error_code", "properties.app_version"], mixpanel.reducer.count());
}
