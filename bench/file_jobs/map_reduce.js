function add(key, values) {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

function main() {
  return quern.files(params.path).mapReduce({
    map: (sale, emit) => emit(sale.country, sale.price),
    combine: add,
    reduce: add,
  });
}
