#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string_view>

namespace quern {

// One line on standard error that shows how far long work has come. It appears only on a terminal,
// after half a second, and is erased with this object. Any thread may call it, as often as it
// likes.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { Clear(); }

  // With a `total` of 0, which means unknown, the line shows `done` as a number.
  void Update(std::string_view label, uint64_t done, uint64_t total);

  // Call this before printing anything else. A later update draws the line again.
  void Clear();
  // Erases the line for good.
  void Close();

 private:
  using Clock = std::chrono::steady_clock;

  const bool enabled_;
  const Clock::time_point start_ = Clock::now();
  std::mutex mutex_;
  Clock::time_point next_draw_ = start_ + std::chrono::milliseconds(500);
  bool drawn_ = false;
};

}  // namespace quern
