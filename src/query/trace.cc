#include "query/trace.h"

#include "base/json.h"

namespace quern {
namespace {

constexpr size_t kSampleRows = 3;
constexpr size_t kGroups = 10;

Value WithWorkers(const Value& call, const QueryStats& stats) {
  const auto index = [&](std::string_view name) {
    return static_cast<size_t>(call.Member(name).number()) - 1;
  };
  const std::vector<TaskRun>& runs = stats.stages.at(index("stage")).runs;
  Value::Object fields = call.fields();
  for (auto& [name, value] : fields) {
    if (name != "accumulators") continue;
    Value::Array calls;
    for (const Value& earlier : value.items()) calls.push_back(WithWorkers(earlier, stats));
    value = Value::MakeArray(std::move(calls));
  }
  fields.emplace_back("worker", Value::Number(runs.at(index("task")).worker));
  return Value::MakeObject(std::move(fields));
}

}  // namespace

void Trace::Tally::Add(const Value& record, std::string_view count_name, std::string_view list_name,
                       size_t most) {
  about = record;
  count += record.Member(count_name).number();
  const Value list = record.Member(list_name);
  for (const Value& item : list.items()) {
    if (kept.size() < most) kept.push_back(item);
  }
}

void Trace::Add(std::string_view json) {
  const Value record = ParseJson(json);
  const Value steps = record.Member("steps");
  const Value reducers = record.Member("reducers");
  steps_.resize(steps.items().size());
  reducers_.resize(reducers.items().size());
  for (size_t i = 0; i < steps_.size(); ++i) {
    steps_[i].Add(steps.items()[i], "rows", "samples", kSampleRows);
  }
  for (size_t i = 0; i < reducers_.size(); ++i) {
    reducers_[i].Add(reducers.items()[i], "count", "groups", kGroups);
  }
}

Value Trace::ToValue(const QueryStats& stats) const {
  Value::Array steps;
  Value rows_in = Value::Null();
  for (const Tally& step : steps_) {
    steps.push_back(Value::MakeObject({{"label", step.about.Member("label")},
                                       {"line", step.about.Member("line")},
                                       {"rows_in", rows_in},
                                       {"rows_out", Value::Number(step.count)},
                                       {"samples", Value::MakeArray(step.kept)}}));
    rows_in = Value::Number(step.count);
  }
  Value::Array reducers;
  for (const Tally& reducer : reducers_) {
    Value::Array groups;
    for (const Value& group : reducer.kept) {
      groups.push_back(Value::MakeObject(
          {{"key", group.Member("key")}, {"call", WithWorkers(group.Member("call"), stats)}}));
    }
    const double left_out = reducer.count - static_cast<double>(groups.size());
    reducers.push_back(Value::MakeObject({{"step", reducer.about.Member("step")},
                                          {"line", reducer.about.Member("line")},
                                          {"by_user", reducer.about.Member("by_user")},
                                          {"groups", Value::MakeArray(std::move(groups))},
                                          {"groups_left_out", Value::Number(left_out)}}));
  }
  return Value::MakeObject({{"steps", Value::MakeArray(std::move(steps))},
                            {"reducers", Value::MakeArray(std::move(reducers))}});
}

}  // namespace quern
