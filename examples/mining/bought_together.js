// For each product of the sample shop, the three that are most often in the same purchase.

function main() {
  return Events({ event_selectors: [{ event: "Purchase" }] })
    .map("properties.items")
    .boughtTogether({ top: 3 });
}
