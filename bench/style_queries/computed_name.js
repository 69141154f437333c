// The properties to filter and group on come from report.
var report = { filters: { $browser: "Chrome", mp_country_code: "US" }, on: "attr_10" };

function matches(event) {
  return _.every(report.filters, function (wanted, name) {
    return event.properties[name] === wanted;
  });
}

function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .filter(matches)
    .groupBy([function (event) { return String(event.properties[report.on]); }],
             mixpanel.reducer.count());
}
