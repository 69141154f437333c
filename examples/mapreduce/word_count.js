// How often each word occurs. For other files, add --param path='books/*.txt'.
function main() {
  return quern.files(params.path ?? "examples/mapreduce/texts", { format: "lines" }).mapReduce({
    map(line, emit) {
      for (const word of line.toLowerCase().match(/\p{L}+/gu) ?? []) emit(word, 1);
    },
    reduce: mixpanel.reducer.sum(),
  });
}
