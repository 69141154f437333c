#include "base/datetime.h"
#include "behavior/analyses.h"
#include "behavior/summary.h"

namespace quern {
namespace {

// The reducers of the groupBy, in order.
enum Part : uint8_t { kCount, kTimeSum, kStepTimeSum, kPercentiles };

Value Ratio(double part, double whole) {
  return whole > 0 ? Value::Number(part / whole) : Value::Null();
}

void LayOutSteps(const std::map<double, Value::Array>& cells, const Value& options,
                 const Value::Array& lead, SummaryRows& rows) {
  const Value labels = options.Member("labels");
  const size_t percentiles = options.Member("percentiles").items().size();
  const Value::Array nobody = {Value::Number(0), Value::Number(0), Value::Number(0), {}};
  const auto cell_of = [&](size_t step) -> const Value::Array& {
    const auto found = cells.find(static_cast<double>(step));
    return found == cells.end() ? nobody : found->second;
  };
  for (size_t step = 1; step <= labels.items().size(); ++step) {
    const Value::Array& cell = cell_of(step);
    const double users = cell[kCount].number();
    const bool timed = step > 1 && users > 0;
    const auto percentile = [&](size_t index) {
      const bool known = timed && !cell[kPercentiles].nullish();
      return known ? cell[kPercentiles].items()[index].Member("value") : Value::Null();
    };
    Value::Array& row = rows.emplace_back(lead);
    row.insert(row.end(), {Value::Number(static_cast<double>(step)), labels.items()[step - 1],
                           cell[kCount], Ratio(users, cell_of(1)[kCount].number()),
                           Ratio(users, cell_of(std::max<size_t>(step - 1, 1))[kCount].number()),
                           timed ? Ratio(cell[kStepTimeSum].number(), users) : Value::Null(),
                           timed ? Ratio(cell[kTimeSum].number(), users) : Value::Null()});
    for (size_t index = 0; index < percentiles; ++index) row.push_back(percentile(index));
  }
}

}  // namespace

void BuildFunnelSummary(Context& context, const Step& step, StageBuilder& builder) {
  const Value options = step.options;
  const bool dated = options.Member("dated").boolean();
  std::vector<std::string> fields = {
      "step", "event", "users", "conversion", "step_conversion", "mean_step_time", "mean_time"};
  if (dated) fields.insert(fields.begin(), "day");
  const Value percentiles = options.Member("percentiles");
  for (const Value& name : percentiles.items()) fields.push_back(name.text());

  AddSegmentSummary(context, builder, options, 1, fields, [=](const SegmentCells& days) {
    SummaryRows rows;
    if (days.empty() && !dated) LayOutSteps({}, options, {}, rows);
    for (const auto& [day, cells] : days) {
      Value::Array lead;
      if (dated) lead.push_back(Value::String(FormatDate(static_cast<int64_t>(day))));
      LayOutSteps(cells, options, lead, rows);
    }
    return rows;
  });
}

}  // namespace quern
