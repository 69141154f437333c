#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/value.h"

namespace quern {

struct TaskRun {
  double start = 0;  // Seconds since the query began.
  double seconds = 0;
  uint32_t worker = 0;  // From 1, or 0 for a task that a checkpoint had.
  uint32_t attempts = 1;
};

struct StageStats {
  std::string label;
  uint64_t tasks = 0;
  uint64_t rows_in = 0;
  uint64_t rows_out = 0;
  uint64_t bytes_out = 0;
  double seconds = 0;
  std::vector<TaskRun> runs;  // Of the tasks that have finished, in order.
};

struct QueryStats {
  bool optimized = false;  // Whether the run that gave the result was.
  uint32_t restarts = 0;
  double prepare_seconds = 0;
  std::vector<StageStats> stages;
  std::map<std::string, double> counters;

  // As --stats writes it.
  Value ToValue() const;
};

}  // namespace quern
