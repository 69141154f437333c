function main() {
  return Events().sortDesc("properties.amount").limit(20);
}
