function main() {
  return Events().groupBy(["name"], (_, events) => {
    const amounts = events.map((e) => e.properties.amount).sort((a, b) => a - b);
    return amounts[amounts.length >> 1];
  });
}
