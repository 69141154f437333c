#include "query/stats.h"

namespace quern {
namespace {

template <typename Field>
Value Each(const std::vector<TaskRun>& runs, Field TaskRun::* field) {
  Value::Array values;
  for (const TaskRun& run : runs) values.push_back(Value::Number(run.*field));
  return Value::MakeArray(std::move(values));
}

}  // namespace

Value QueryStats::ToValue() const {
  Value::Array list;
  for (const StageStats& stage : stages) {
    list.push_back(Value::MakeObject({{"label", Value::String(stage.label)},
                                      {"tasks", Value::Number(stage.tasks)},
                                      {"rows_in", Value::Number(stage.rows_in)},
                                      {"rows_out", Value::Number(stage.rows_out)},
                                      {"bytes_out", Value::Number(stage.bytes_out)},
                                      {"seconds", Value::Number(stage.seconds)},
                                      {"task_starts", Each(stage.runs, &TaskRun::start)},
                                      {"task_seconds", Each(stage.runs, &TaskRun::seconds)},
                                      {"task_workers", Each(stage.runs, &TaskRun::worker)},
                                      {"task_attempts", Each(stage.runs, &TaskRun::attempts)}}));
  }
  Value::Object totals;
  for (const auto& [name, total] : counters) totals.emplace_back(name, Value::Number(total));
  return Value::MakeObject({{"optimized", Value::Bool(optimized)},
                            {"restarts", Value::Number(restarts)},
                            {"prepare_seconds", Value::Number(prepare_seconds)},
                            {"stages", Value::MakeArray(std::move(list))},
                            {"counters", Value::MakeObject(std::move(totals))}});
}

}  // namespace quern
