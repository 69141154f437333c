#include "cli/progress_bar.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "base/units.h"

namespace quern {
namespace {

constexpr const char* kEraseLine = "\r\x1b[K";

std::string Gauge(uint64_t done, uint64_t total) {
  if (total == 0) return FormatCount(done);
  constexpr size_t kWidth = 24;
  const uint64_t percent = std::min(done, total) * 100 / total;
  return fmt::format("[{:<{}}] {:3}%", std::string(percent * kWidth / 100, '='), kWidth, percent);
}

int TerminalColumns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressBar::ProgressBar() : enabled_(isatty(STDERR_FILENO) != 0) {}

void ProgressBar::Update(std::string_view label, uint64_t done, uint64_t total) {
  if (!enabled_) return;
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  if (now < next_draw_) return;
  next_draw_ = now + std::chrono::milliseconds(100);
  const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(now - start_).count();
  const std::string line =
      fmt::format("{}  {}:{:02}  {}", Gauge(done, total), seconds / 60, seconds % 60, label);
  // A line that wrapped could not be erased.
  fmt::print(stderr, "{}{:.{}}", kEraseLine, line, TerminalColumns() - 1);
  drawn_ = true;
}

void ProgressBar::Clear() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(drawn_, false)) std::fputs(kEraseLine, stderr);
}

void ProgressBar::Close() {
  Clear();
  const std::scoped_lock lock(mutex_);
  next_draw_ = Clock::time_point::max();
}

}  // namespace quern
