// A WRONG way to mine, kept to show the fault: run FP-Growth on each batch, and sum the counts.
// A set adds nothing from the batches where it falls short, so it is undercounted or lost.
//   quern run examples/mining/summed_batches.js \
//     --params '{"path": "baskets.txt", "baskets": 88162, "batch": 8817, "minCount": 88}'

function mineBatch(baskets) {
  const share = (params.minCount * baskets.length) / params.baskets;
  return quern.fpgrowth(baskets, share, { target: params.target ?? "frequent" });
}

function main() {
  const { sum } = mixpanel.reducer;
  return quern
    .baskets(params.path)
    .mapBatch(mineBatch, { size: params.batch })
    .mapReduce({ map: (set, emit) => emit(set.items, set.count), combine: sum(), reduce: sum() })
    .filter((set) => set.value >= params.minCount);
}
