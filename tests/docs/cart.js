function main() {
  return Events().map(e => e.properties.cart.id);
}
