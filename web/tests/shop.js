// Four users view, two of them put things in the cart, and one of those buys.
export const SHOP = [
  ["ann", "View", 1, { item: "tea" }],
  ["ann", "Cart", 1, { item: "tea" }],
  ["ann", "Cart", 1, { item: "mug" }],
  ["ann", "Buy", 1, { amount: 30, "gift wrap": true }],
  ["bob", "View", 1, { item: "tea" }],
  ["bob", "Cart", 1, { item: "tea" }],
  ["cy", "View", 1, { item: "mug" }],
  ["di", "View", 1, { item: "tea" }],
  ["ann", "View", 2, { item: "pot" }],
];
