// How often each event happens, day by day.

function main() {
  const day = mixpanel.numeric_bucket("time", mixpanel.daily_time_buckets);
  return Events().groupBy([day, "name"], mixpanel.reducer.count());
}
