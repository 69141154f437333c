function main() {
  return Events().groupBy(
    [(e) => e.properties.note.split(" ").length, (e) => e.properties.note.slice(0, 2).toUpperCase()],
    mixpanel.reducer.count(),
  );
}
