// Which properties exist, and with which types. It reads every value of every event.
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .reduce(function (previous, events) {
      var census = {};
      function add(key, count) { census[key] = (census[key] || 0) + count; }
      _.each(events, function (event) {
        for (var name in event.properties) add(name + ": " + typeof event.properties[name], 1);
      });
      _.each(previous, function (part) {
        _.each(part, function (count, key) { add(key, count); });
      });
      return census;
    })
    .map(function (census) { return _.pairs(census).sort(); });
}
