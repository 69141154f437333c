// A nested object for each event, added up by object_merge.
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .filter(function (e) { return e.name != "App Open"; })
    .map(function (e) {
      var row = {};
      row[e.properties.mp_country_code] = {};
      row[e.properties.mp_country_code][e.name] = 1;
      return row;
    })
    .reduce(mixpanel.reducer.object_merge());
}
