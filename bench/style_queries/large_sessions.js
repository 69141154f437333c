// A large result: a row for each session, with the names of its events.
var TIMEOUT = 30 * 60 * 1000;

function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupByUser(function (sessions, events) {
      sessions = sessions || [];
      _.each(events, function (event) {
        var current = _.last(sessions);
        if (!current || event.time - current.end > TIMEOUT) {
          current = { user: event.distinct_id, start: event.time, end: 0, steps: [] };
          sessions.push(current);
        }
        current.end = event.time;
        current.steps.push(event.name);
      });
      return sessions;
    })
    .map(function (user) { return user.value; })
    .flatten();
}
