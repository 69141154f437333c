#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <vector>

namespace quern {

// Lets a few queries run at once, and a bounded number wait in the order of their arrival. Any
// thread may call any method.
class QueryQueue {
 public:
  QueryQueue(uint32_t max_running, uint32_t max_waiting)
      : max_running_(max_running), max_waiting_(max_waiting) {}

  // The right to run, for as long as this lives.
  class Turn {
   public:
    // Throws a 503 if the queue is full. Calls `check`, which may throw, many times a second while
    // it waits.
    Turn(QueryQueue& queue, const std::function<void()>& check);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() { Leave(); }

   private:
    void Leave();

    QueryQueue& queue_;
  };

  size_t running() const;
  size_t waiting() const;

 private:
  const size_t max_running_;
  const size_t max_waiting_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<const Turn*> line_;  // The first `max_running_` are running.
};

}  // namespace quern
