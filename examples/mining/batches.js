// Two ways to count what is bought together, over a file with one basket on each line.
//   quern run examples/mining/batches.js \
//     --params '{"path": "baskets.txt", "batches": 10, "minCount": 88, "way": "combine"}'
//
// "emit" sends each pair of a basket with 1, and "combine" also sums within each task. Both are
// exact. "fpgrowth" mines each batch and sums the counts, which is WRONG: a set adds nothing from
// the batches where it falls short. `quern mine` is exact, and quicker than any of them.

function* readBatch(index) {
  const lines = [...quern.open(params.path).lines()];
  const size = Math.ceil(lines.length / params.batches);
  yield lines.slice(index * size, (index + 1) * size).map((line) => line.trim().split(/\s+/));
}

function emitPairs(baskets, emit) {
  for (const basket of baskets) {
    const items = [...new Set(basket)].sort();
    for (let last = 1; last < items.length; last++) {
      for (let first = 0; first < last; first++) emit(`${items[first]} ${items[last]}`, 1);
    }
  }
}

function emitPatterns(baskets, emit) {
  const target = params.target ?? "pairs";
  for (const set of quern.fpgrowth(baskets, params.minCount / params.batches, { target })) {
    emit(set.items.join(" "), set.count);
  }
}

function sum(key, counts) {
  let total = 0;
  for (const count of counts) total += count;
  return total;
}

function main() {
  const map = params.way === "fpgrowth" ? emitPatterns : emitPairs;
  // A built-in reducer is its own combiner.
  const reduce = params.way === "emit" ? sum : mixpanel.reducer.sum();
  return quern
    .reader({ splits: () => _.range(params.batches), read: readBatch })
    .mapReduce({ map, reduce })
    .filter((set) => set.value >= params.minCount);
}
