// How many visitors get through each step of buying within a day, on each kind of device.

function main() {
  return Events().funnel({
    steps: ["View Product", "Add to Cart", "Checkout", "Purchase"],
    window: "1d",
    breakdown: "$os",
    top: 2,
  });
}
