#include "shuffle/ranked_numbers.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <ranges>

#include "base/bytes.h"

namespace quern {
namespace {

constexpr uint64_t kWidth = sizeof(double);

// Counts the doubles away from 0, in either direction.
double DoubleAt(int64_t place) {
  return place < 0 ? -std::bit_cast<double>(-place) : std::bit_cast<double>(place);
}

}  // namespace

void RankedNumbers::Add(std::span<const double> numbers, std::span<const uint64_t> totals) {
  if (numbers.empty()) return;
  runs_.push_back({end_, numbers.size(), !totals.empty()});
  for (const auto bytes : {std::as_bytes(numbers), std::as_bytes(totals)}) {
    file_->Write(end_, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    end_ += bytes.size();
  }
  size_ += totals.empty() ? numbers.size() : totals.back();
}

uint64_t RankedNumbers::CountUpTo(double number) const {
  uint64_t count = 0;
  for (const Run& run : runs_) {
    const auto read = [&](uint64_t at) { return file_->Read(run.offset + (kWidth * at), kWidth); };
    const auto places = std::views::iota(uint32_t{0}, static_cast<uint32_t>(run.length));
    const auto within = [&](uint32_t at) { return Decode<double>(read(at)) <= number; };
    const uint64_t entries = std::ranges::partition_point(places, within) - places.begin();
    count +=
        run.counted && entries > 0 ? Decode<uint64_t>(read(run.length + entries - 1)) : entries;
  }
  return count;
}

double RankedNumbers::AtRank(uint64_t rank) const {
  auto high = std::bit_cast<int64_t>(std::numeric_limits<double>::max());
  for (int64_t low = -high; low < high;) {
    const int64_t middle = std::midpoint(low, high);
    if (CountUpTo(DoubleAt(middle)) < rank) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return DoubleAt(high);
}

}  // namespace quern
