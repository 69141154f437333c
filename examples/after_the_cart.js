// The ten commonest ways to go on after first putting something in the cart.

function main() {
  return Events()
    .flows({ anchor: "Add to Cart", steps: 3, collapse: true, top: 10 })
    .map(({ path, users }) => ({ path: path.join(" > "), users }));
}
