// Purchases and distinct customers for each day of the UCI Online Retail log.
// Each event is an order line. A purchase is an invoice, timed at its first line.

// Cancellations and adjustments have a letter in their invoice number.
function isSale(line) {
  const { Quantity, UnitPrice, InvoiceNo } = line.properties;
  return Quantity > 0 && UnitPrice > 0 && /^\d+$/.test(InvoiceNo);
}

function main() {
  const { count, min, sum } = mixpanel.reducer;
  const dayOf = (invoice) => new Date(invoice.value).toISOString().slice(0, 10);
  return Events()
    .filter((line) => line.distinct_id !== undefined)
    .filter(isSale)
    .groupByUser(["properties.InvoiceNo"], min("time"))
    .groupBy([dayOf, "key.0"], count())
    .groupBy(["key.0"], [sum("value"), count()])
    .map(({ key: [day], value: [events, users] }) => ({ day, events, users }));
}
