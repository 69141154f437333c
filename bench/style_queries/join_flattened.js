// Each joined row is flattened into a new object before it is grouped.
/* global age:writable */
function main() {
  var bands = [[25, "under 25"], [45, "25 to 44"], [Infinity, "45 and over"]];
  return join(Events({ from_date: "2025-01-01", to_date: "2025-03-31" }), People(), { type: "inner" })
    .map(function (row) {
      age = row.user.properties.age;
      return {
        band: _.find(bands, function (band) { return age < band[0]; })[1],
        abroad: row.event.properties.mp_country_code != "US",
        score: parseFloat(row.event.properties.attr_2) || 0,
      };
    })
    .groupBy(["band", "abroad"], [mixpanel.reducer.count(), mixpanel.reducer.avg("score")]);
}
