// Undeclared globals as scratch variables in a filter and a key.
/* global props:writable, d:writable, month:writable */
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .filter(function (e) {
      props = e.properties;
      return props.$os == "iOS" || props.$os == "Android";
    })
    .groupBy([function (e) {
      d = new Date(e.time);
      month = d.getMonth() + 1;
      return d.getFullYear() + "-" + (month < 10 ? "0" + month : month) + "-" + d.getDate();
    }], mixpanel.reducer.count());
}
