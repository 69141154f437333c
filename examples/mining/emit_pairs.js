// Counts pairs the classic way: emit each pair of a basket with 1, and sum. This is exact, because
// the threshold comes after the reduce. `quern mine --target pairs` gives the same, much sooner.
//   quern run examples/mining/emit_pairs.js --param path=baskets.txt --param minCount=88

function emitPairs(basket, emit) {
  const items = [...new Set(basket)].sort();
  for (let last = 1; last < items.length; last++) {
    for (let first = 0; first < last; first++) emit([items[first], items[last]], 1);
  }
}

function main() {
  const combine = params.combine === false ? undefined : mixpanel.reducer.sum();
  return quern
    .baskets(params.path)
    .mapReduce({ map: emitPairs, combine, reduce: mixpanel.reducer.sum() })
    .filter((pair) => pair.value >= params.minCount);
}
