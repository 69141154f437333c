#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string_view>
#include <thread>

#include "store/compaction.h"

namespace quern {

// A thread that merges segments as commits pile up, and more thoroughly when they pause.
class BackgroundCompaction {
 public:
  BackgroundCompaction(StoreDirectory directory, std::function<void(std::string_view)> on_error);

  void NoteCommit();

 private:
  void Run(const std::stop_token& stop);
  void Round(Effort effort, const std::stop_token& stop) const;

  const StoreDirectory directory_;
  const std::function<void(std::string_view)> on_error_;
  std::mutex mutex_;
  std::condition_variable_any wake_;
  uint64_t commits_ = 0;
  std::jthread thread_;
};

}  // namespace quern
