// --inspect, --trace, --check and --user.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "cli/flags.h"
#include "cli/progress_bar.h"
#include "query/query.h"
#include "query/worker_pool.h"

namespace quern {

class DebugFlags {
 public:
  void Declare(Flags& flags);

  void Apply(QuerySpec& spec) const;
  // What runs the query in place of `pool`, or null.
  std::unique_ptr<Executor> MakeExecutor(WorkerPool& pool) const;
  // Runs the query, and prints what the flags ask for, even if it fails.
  void Run(Query& query, ProgressBar& bar) const;

 private:
  std::optional<uint16_t> port_;
  bool pause_ = false;
  bool trace_ = false;
  bool check_ = false;
  std::optional<std::string> user_;
};

}  // namespace quern
