#pragma once

#include <string_view>
#include <vector>

#include "base/value.h"
#include "query/stats.h"

namespace quern {

// Puts together what the tasks of a traced query saw. See script/runtime/trace.ts.
class Trace {
 public:
  void Add(std::string_view json);

  // {steps: [{label, line, rows_in, rows_out, samples}],
  //  reducers: [{step, line, by_user, groups: [{key, call}], groups_left_out}]}, in which a call is
  // {stage, task, worker, items, sample_items, result, accumulators: [call],
  // accumulators_left_out}.
  Value ToValue(const QueryStats& stats) const;

 private:
  // A step and its rows, or a reducer and its groups.
  struct Tally {
    void Add(const Value& record, std::string_view count_name, std::string_view list_name,
             size_t most);

    Value about;
    double count = 0;
    Value::Array kept;
  };

  std::vector<Tally> steps_;
  std::vector<Tally> reducers_;
};

}  // namespace quern
