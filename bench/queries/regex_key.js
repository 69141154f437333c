// Views of each section of the site.
function section(event) {
  var match = /^https?:\/\/[^/]+\/([a-z]+)/.exec(event.properties.$current_url);
  return match ? match[1] : "front page";
}

function main() {
  return Events({
    from_date: "2025-01-01",
    to_date: "2025-03-31",
    event_selectors: [{ event: "Page View" }, { event: "View Product" }],
  }).groupBy([section], mixpanel.reducer.count());
}
