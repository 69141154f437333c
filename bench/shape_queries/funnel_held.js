function main() {
  return Events().funnel({ steps: ["view", "cart", "buy"], count: "totals", hold: "page", trend: "day" });
}
