// An object as a set of day strings: on how many days users are active.
function formatDate(time) {
  var date = new Date(time);
  return [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()].join("-");
}

function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupByUser(function (days, events) {
      days = days || {};
      for (var i = 0; i < events.length; i++) days[formatDate(events[i].time)] = true;
      return days;
    })
    .map(function (user) { return Object.keys(user.value).length; })
    .groupBy([mixpanel.numeric_bucket(_.identity, [1, 2, 3, 5, 10, 20])], mixpanel.reducer.count());
}
