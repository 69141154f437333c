// The files that each word occurs in.
function main() {
  const path = params.path ?? "examples/mapreduce/texts";
  return quern.files(path, { format: "lines", file: true }).mapReduce({
    map({ line, file }, emit) {
      for (const word of line.toLowerCase().match(/\p{L}+/gu) ?? []) emit(word, file);
    },
    sortValuesBy: (file) => file,
    reduce: (word, files) => [...new Set(files)],
  });
}
