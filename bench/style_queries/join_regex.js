// Regular expressions on a near-unique profile property and on a search's text.
function main() {
  return join(Events({ from_date: "2025-01-01", to_date: "2025-03-31" }), People(), { type: "left" })
    .filter(({ user }) => !user || !/^user\d*00@/.test(user.properties.$email))
    .filter(({ event }) => /^(toys|books|pets) \d+$/i.test(event.properties.query || ""))
    .groupBy(
      [({ event }) => event.properties.query.split(" ")[0], "user.properties.plan"],
      mixpanel.reducer.count(),
    );
}
