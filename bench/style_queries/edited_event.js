// A map that edits each event and returns it.
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .map(function (event) {
      var date = new Date(event.time);
      event.properties.weekend = date.getDay() === 0 || date.getDay() === 6;
      event.hour = date.getHours();
      event.name = event.name.toLowerCase().replace(/ /g, "_");
      return event;
    })
    .filter(function (event) { return event.name !== "error"; })
    .groupBy(["name", "hour", "properties.weekend"], mixpanel.reducer.count());
}
