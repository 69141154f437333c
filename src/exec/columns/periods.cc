#include "exec/columns/periods.h"

#include <algorithm>
#include <cmath>

#include "exec/columns/kernels.h"

namespace quern {
namespace {

// Ten years of hours.
constexpr double kMaxPeriods = 100'000;

}  // namespace

Vector Periods::Round(std::span<const double> numbers) {
  Buffer<uint32_t> codes(numbers.size());
  const auto number = [&] {
    return starts_ &&
           NumberPeriods(numbers, size_, offset_, first_, starts_->values.size(), codes.data());
  };
  too_spread_ = too_spread_ || !(number() || (Cover(numbers) && number()));
  if (too_spread_) return {.numbers = RoundDown(numbers, size_, offset_)};
  return {.codes = std::move(codes), .extras = starts_};
}

bool Periods::Cover(std::span<const double> numbers) {
  const auto [least, greatest] = std::ranges::minmax(numbers);
  double low = std::floor((least - offset_) / size_);
  double high = std::floor((greatest - offset_) / size_) + 1;
  if (starts_) {
    // Growing by half keeps the number of rebuilds small.
    const auto count = static_cast<double>(starts_->values.size());
    low = low < first_ ? std::min(low, first_ - std::floor(count / 2)) : first_;
    high = high > first_ + count ? std::max(high, first_ + count + std::floor(count / 2))
                                 : first_ + count;
  }
  const bool usable = high - low <= kMaxPeriods && std::abs(low) < 0x1p50;  // Not so for NaN.
  if (!usable) return false;
  first_ = low;
  starts_ = std::make_shared<Extras>();
  for (int period = 0; period < high - low; ++period) {
    starts_->values.push_back(Value::Number((low + period) * size_ + offset_));
  }
  return true;
}

}  // namespace quern
