// A large result: a flat row for about one event in three.
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .filter((e) => e.name === "View Product")
    .map((e) => ({
      user: e.distinct_id,
      at: new Date(e.time).toISOString(),
      product: e.properties.product_id,
      price: e.properties.price,
    }));
}
