// A UMD bundle ahead of main, whose class wraps Date.
/* global define, module, calendar */
(function (root, factory) {
  if (typeof define === "function" && define.amd) define([], factory);
  else if (typeof module === "object" && module.exports) module.exports = factory();
  else root.calendar = factory();
})(this, function () {
  "use strict";
  function pad(number) { return ("0" + number).slice(-2); }
  function Moment(time) { this.date = new Date(time); }
  Moment.prototype.startOfWeek = function () {
    this.date.setUTCDate(this.date.getUTCDate() - ((this.date.getUTCDay() + 6) % 7));
    return this;
  };
  Moment.prototype.format = function () {
    var date = this.date;
    return date.getUTCFullYear() + "-" + pad(date.getUTCMonth() + 1) + "-" + pad(date.getUTCDate());
  };
  return function (time) { return new Moment(time); };
});

function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupByUser([function (e) { return calendar(e.time).startOfWeek().format(); }],
                 mixpanel.reducer.count())
    .groupBy(["key.1"], mixpanel.reducer.avg("value"));
}
