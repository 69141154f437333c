// Each user's last error, with a copy of all its properties.
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupByUser(function (state, events) {
      _.each(events, function (event) {
        if (event.name === "Error") {
          state = _.extend(_.clone(event.properties), { at: new Date(event.time) });
        }
      });
      return state;
    })
    .filter(function (user) { return user.value; })
    .map(function (user) { return _.omit(user.value, "$insert_id", "mp_processing_time_ms"); });
}
