// The word that most often follows each word. One step counts pairs, and the next picks among them.
function main() {
  return quern
    .files(params.path ?? "examples/mapreduce/texts", { format: "lines" })
    .mapReduce({
      map(line, emit) {
        const words = line.toLowerCase().match(/\p{L}+/gu) ?? [];
        for (let i = 1; i < words.length; i++) emit([words[i - 1], words[i]], 1);
      },
      reduce: mixpanel.reducer.sum(),
    })
    .mapReduce({
      map: ({ key: [word, next], value: count }, emit) => emit(word, { next, count }),
      sortValuesBy: (follower) => -follower.count,
      reduce: (word, [commonest]) => commonest,
    });
}
