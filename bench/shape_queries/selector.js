function main() {
  const selector = '"7" in properties["note"] and properties["amount"] > 50';
  return Events({ event_selectors: [{ selector }] }).reduce(mixpanel.reducer.count());
}
