function main() {
  return Events().flows({ anchor: "search", steps: 4, count: "totals", top: 50 });
}
