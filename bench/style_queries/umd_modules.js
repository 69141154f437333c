// A bundler's output: a table of modules, a loader, and callbacks made by combinators.
var toolkit = (function (modules) {
  var loaded = {};
  function load(id) {
    if (!loaded[id]) modules[id]((loaded[id] = {}), load);
    return loaded[id];
  }
  return load(0);
})([
  function (exports, load) {
    var access = load(1);
    exports.property = access.property;
    exports.oneOf = function (name, values) {
      var read = access.property(name);
      return function (event) { return values.indexOf(read(event)) >= 0; };
    };
  },
  function (exports) {
    exports.property = function (name) {
      return function (event) { return event.properties[name]; };
    };
  },
]);

function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .filter(toolkit.oneOf("mp_country_code", ["US", "CA", "MX"]))
    .groupBy([toolkit.property("$os")], mixpanel.reducer.avg(toolkit.property("load_ms")));
}
