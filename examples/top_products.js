// The most viewed products. Choose how many with --param top=3.

function main() {
  return Events({ event_selectors: [{ event: "View Product" }] })
    .groupBy(["properties.product"], mixpanel.reducer.count())
    .reduce(mixpanel.reducer.top(Number(params.top ?? 10)))
    .flatten()
    .map((row) => ({ product: row.key[0], views: row.value }));
}
