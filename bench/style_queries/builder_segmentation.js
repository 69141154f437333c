// A report builder's output: keys and reducers assembled from a specification, with no callback.
var report = {
  segments: [{ property: "attr_0", type: "number" }, { property: "attr_1", type: "string" }],
  unit: "weekly",
};

function main() {
  var keys = report.segments.map(function (segment) {
    var path = "properties." + segment.property;
    if (segment.type == "string") return mixpanel.to_string(path);
    return mixpanel.numeric_bucket(mixpanel.to_number(path), { bucket_size: 25 });
  });
  keys.push(mixpanel.numeric_bucket("time", mixpanel[report.unit + "_time_buckets"]));
  return Events({ from_date: "2025-01-01", to_date: "2025-03-31" })
    .groupBy(mixpanel.multiple_keys(keys), mixpanel.reducer.count({ account_for_sampling: true }))
    .applyGroupLimits([12, 12], 2000);
}
