function main() {
  return Events()
    .map((e) => ({
      user: e.distinct_id,
      event: e.name,
      at: new Date(e.time),
      amount: e.properties.amount,
      page: e.properties.page,
    }))
    .limit(1e6);
}
