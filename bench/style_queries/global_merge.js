// A merging reducer that keeps its totals in undeclared globals.
/* global result:writable, k:writable */
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .filter(function (e) { return e.properties.load_ms; })
    .groupBy(["properties.app_version"], function (accumulators, items) {
      result = { views: 0, slow: 0 };
      for (k in accumulators) {
        result.views += accumulators[k].views;
        result.slow += accumulators[k].slow;
      }
      for (k in items) {
        result.views++;
        if (items[k].properties.load_ms > 1000) result.slow++;
      }
      return result;
    })
    .map(function (row) { return { version: row.key[0], slow: row.value.slow / row.value.views }; });
}
