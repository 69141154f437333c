function main() {
  return Events().funnel({
    steps: ["view", "cart", "buy"],
    entry: "best",
    window: "30d",
    breakdown: "country",
  });
}
