#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>

namespace quern {

// Lets threads that work side by side write in the order of their numbered pieces.
class Turns {
 public:
  // Runs a thread's work. If that throws, the other threads' work ends quietly at its next wait.
  void Join(const std::function<void()>& work) try { work(); } catch (const Abandoned&) {
    return;
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    failed_ = true;
    changed_.notify_all();
    throw;
  }

  // Returns once all earlier pieces have ended.
  void Await(size_t piece) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return failed_ || turn_ == piece; });
    if (failed_) throw Abandoned();
  }

  void End(size_t piece) {
    Await(piece);
    const std::scoped_lock lock(mutex_);
    ++turn_;
    changed_.notify_all();
  }

 private:
  struct Abandoned {};

  std::mutex mutex_;
  std::condition_variable changed_;
  size_t turn_ = 0;
  bool failed_ = false;
};

}  // namespace quern
