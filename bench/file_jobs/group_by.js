function main() {
  return quern.files(params.path).groupBy(["country"], mixpanel.reducer.sum("price"));
}
