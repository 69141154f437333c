// The properties to filter and group on come from params.
params = { filters: { $browser: "Chrome", mp_country_code: "US" }, on: "attr_10" };

function matches(event) {
  return _.every(params.filters, function (wanted, name) {
    return event.properties[name] === wanted;
  });
}

function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .filter(matches)
    .groupBy([function (event) { return String(event.properties[params.on]); }],
             mixpanel.reducer.count());
}
