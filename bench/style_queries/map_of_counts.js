// An object as a map in each user's state: their favourite category.
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .filter((e) => !!e.properties.category)
    .groupByUser((counts, events) => {
      counts = counts || {};
      _.each(events, (e) => {
        counts[e.properties.category] = (counts[e.properties.category] || 0) + 1;
      });
      return counts;
    })
    .map((user) => _.max(_.keys(user.value), (category) => user.value[category]))
    .groupBy([(category) => category], mixpanel.reducer.count());
}
