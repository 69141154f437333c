// Revenue from large orders, by country.
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .filter(function (event) {
      return event.name === "Purchase" && event.properties.amount > 50;
    })
    .groupBy(["properties.mp_country_code"], mixpanel.reducer.sum("properties.amount"));
}
