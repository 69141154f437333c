#include "server/query_queue.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "server/http.h"

namespace quern {

QueryQueue::Turn::Turn(QueryQueue& queue, const std::function<void()>& check) : queue_(queue) {
  std::unique_lock lock(queue_.mutex_);
  if (queue_.line_.size() >= queue_.max_running_ + queue_.max_waiting_) {
    throw HttpError(503, fmt::format("The queue is full: {} queries are running and {} are "
                                     "waiting. Try again shortly",
                                     queue_.max_running_, queue_.max_waiting_));
  }
  queue_.line_.push_back(this);
  const auto at_front = [this] {
    const size_t place = std::ranges::find(queue_.line_, this) - queue_.line_.begin();
    return place < queue_.max_running_;
  };
  try {
    while (!queue_.changed_.wait_for(lock, std::chrono::milliseconds(50), at_front)) check();
  } catch (...) {
    lock.unlock();
    Leave();
    throw;
  }
}

void QueryQueue::Turn::Leave() {
  const std::scoped_lock lock(queue_.mutex_);
  std::erase(queue_.line_, this);
  queue_.changed_.notify_all();
}

size_t QueryQueue::running() const {
  const std::scoped_lock lock(mutex_);
  return std::min(line_.size(), max_running_);
}

size_t QueryQueue::waiting() const {
  const std::scoped_lock lock(mutex_);
  return line_.size() - std::min(line_.size(), max_running_);
}

}  // namespace quern
