function main() {
  return Events().mapReduce({
    map: (e, emit) => emit([e.properties.country, e.name], e.properties.amount),
    reduce: mixpanel.reducer.sum(),
  });
}
