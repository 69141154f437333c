// The three events that follow each user's first search.
function main() {
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" }).flows({ anchor: "Search" });
}
