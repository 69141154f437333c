#include "behavior/session_breaks.h"

#include <algorithm>
#include <cmath>

#include "base/datetime.h"
#include "behavior/options.h"
#include "exec/columns/kernels.h"

namespace quern {

SessionBreaks::SessionBreaks(const Value& options)
    : gap_(LimitOf(options, "gap")),
      split_at_midnight_(options.Member("split_at_midnight").boolean()) {}

Buffer<uint32_t> SessionBreaks::Flags(std::span<const double> times, Indexes user_starts) const {
  // A row starts a session if the one before it is earlier than this.
  Buffer<double> earliest =
      split_at_midnight_ ? RoundDown(times, kDayMs, 0) : Buffer<double>(times.size(), -HUGE_VAL);
  Buffer<uint32_t> flags(times.size() + 1);
  const double gap = gap_;
  for (size_t row = 1; row < times.size(); ++row) {
    flags[row] = times[row - 1] < std::max(earliest[row], times[row] - gap) ? 1 : 0;
  }
  for (const uint32_t start : user_starts) flags[start] = 1;
  return flags;
}

Buffer<double> SessionBreaks::Numbers(std::span<const double> times, Indexes user_starts) const {
  const Buffer<uint32_t> flags = Flags(times, user_starts);
  Buffer<double> numbers(times.size());
  uint32_t number = 0;
  for (size_t row = 0; row < times.size(); ++row) numbers[row] = number += flags[row];
  return numbers;
}

}  // namespace quern
