function add(key, values) {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

function main() {
  return quern.files(params.path, { format: "lines" }).mapReduce({
    map(line, emit) {
      for (const word of line.split(" ")) emit(word, 1);
    },
    combine: add,
    reduce: add,
  });
}
