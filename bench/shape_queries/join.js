function main() {
  return join(Events(), People(), { type: "inner" })
    .filter((row) => row.user.properties.age > 30)
    .groupBy(["user.properties.plan", "event.name"], mixpanel.reducer.sum("event.properties.amount"));
}
