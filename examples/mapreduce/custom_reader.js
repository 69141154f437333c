// Reads a format of its own: "Name: value" lines, with an empty line after each record.
function* readTickets(path) {
  let ticket = null;
  for (const line of quern.open(path).lines()) {
    const field = line.match(/^(\w+): (.*)/);
    if (field) {
      ticket ??= {};
      ticket[field[1]] = field[2];
    } else if (ticket) {
      yield ticket;
      ticket = null;
    }
  }
  if (ticket) yield ticket;
}

// The hours spent on each area's repairs.
function main() {
  return quern
    .reader({ splits: () => quern.glob("examples/mapreduce/tickets"), read: readTickets })
    .groupBy(["Area"], mixpanel.reducer.sum((ticket) => Number(ticket.Hours)));
}
