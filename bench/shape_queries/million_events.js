function main() {
  return Events().limit(1e6);
}
