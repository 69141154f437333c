function main() {
  return Events().retention({ born: "view", returned: "buy", periods: 30 });
}
