// For each product, the others that the same visitors put in their carts.

function main() {
  return Events({ event_selectors: [{ event: "Add to Cart" }] })
    .groupByUser((products, events) => events.map((event) => event.properties.product))
    .boughtTogether({ top: 8 });
}
