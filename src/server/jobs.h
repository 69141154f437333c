// The server's running and recent queries, for the console's jobs page.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "query/query.h"

namespace quern {

// Any thread may call any method.
class Job {
 public:
  Job(std::string id, std::string_view source, std::string_view script);

  const std::string& id() const { return id_; }
  bool ended() const;
  void Cancel() { cancelled_ = true; }
  void ThrowIfCancelled() const;

  void Update(const QueryProgress& progress, const QueryStats& stats);
  // Only the first call counts. Without `failure`, the job is done.
  void End(const std::exception* failure);

  Value ToValue(bool with_stats) const;

 private:
  using Clock = std::chrono::steady_clock;

  const std::string id_;
  const std::string source_;
  const std::string script_;
  const int64_t started_;
  const Clock::time_point start_ = Clock::now();
  std::atomic<bool> cancelled_ = false;

  mutable std::mutex mutex_;
  std::string_view state_ = "queued";
  std::optional<Clock::time_point> end_;
  Value error_ = Value::Null();
  QueryProgress progress_;
  QueryStats stats_;
};

class Jobs {
 public:
  // With no `id`, it makes one up.
  std::shared_ptr<Job> Add(std::string_view id, std::string_view source, std::string_view script);
  // Throws a 404 if there is none.
  std::shared_ptr<Job> Find(std::string_view id) const;
  // Newest first.
  Value List() const;

 private:
  mutable std::mutex mutex_;
  std::deque<std::shared_ptr<Job>> jobs_;
  uint64_t count_ = 0;
};

}  // namespace quern
