// Distinct visitors for each week: first a row for each user and week, then a count of those rows.

function main() {
  const week = mixpanel.numeric_bucket("time", mixpanel.weekly_time_buckets);
  return Events()
    .groupByUser([week], mixpanel.reducer.null())
    .groupBy(["key.1"], mixpanel.reducer.count())
    .map((row) => ({ week: new Date(row.key[0]).toISOString().slice(0, 10), users: row.value }));
}
