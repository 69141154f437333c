// How well each event fills in a list of properties.
var WATCHED = ["attr_2", "attr_19", "attr_40", "attr_333", "attr_1500", "coupon"];

function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupBy(["name"], function (previous, events) {
      var filled = {};
      WATCHED.forEach(function (name) {
        filled[name] = 0;
        previous.forEach(function (part) { filled[name] += part[name]; });
        events.forEach(function (event) {
          if (event.properties[name] != null) filled[name]++;
        });
      });
      return filled;
    });
}
