// Rules between two products that share at least 200 invoices of the UCI Online Retail log.
//   quern run examples/mining/online_retail_pairs.js --param path=online_retail.csv

const codeOf = (line) => String(line.StockCode).toUpperCase();

// Cancellations have a letter in their invoice number, and postage and fees in their stock code.
function isSale(line) {
  if (!(line.Quantity > 0 && line.UnitPrice > 0)) return false;
  return /^\d+$/.test(line.InvoiceNo) && /^\d{5}/.test(line.StockCode);
}

function main() {
  return quern
    .files(params.path, { text: ["InvoiceNo", "StockCode"] })
    .filter(isSale)
    .rules({ basket: "InvoiceNo", item: codeOf, minCount: 200, maxSize: 2, minConfidence: 0 });
}
