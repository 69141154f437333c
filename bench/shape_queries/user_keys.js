function main() {
  return Events()
    .mapReduce({
      map: (e, emit) => emit(e.distinct_id, { at: e.time, page: e.properties.page }),
      sortValuesBy: "at",
      reduce(user, visits) {
        let last;
        for (const visit of visits) last = visit.page;
        return last;
      },
    })
    .groupBy(["value"], mixpanel.reducer.count());
}
