// Lists of row numbers.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "base/buffer.h"
#include "store/lanes.h"

namespace quern {

// 0, 1, ... count - 1.
Buffer<uint32_t> Sequence(size_t count);

bool StrictlyAscending(Indexes values);

// values[positions[0]], values[positions[1]], ...
template <typename Values>
auto Pick(const Values& values, Indexes positions) {
  Buffer<typename Values::value_type> picked(positions.size());
  const size_t count = positions.size();
#pragma GCC unroll 8
  for (size_t i = 0; i < count; ++i) picked[i] = values[positions[i]];
  return picked;
}

// The first position, from `from` on, of a value not below `value`. Cheap when that is near.
template <typename T>
size_t Gallop(std::span<const T> sorted, size_t from, T value) {
  size_t step = 1;
  for (; from + step <= sorted.size() && sorted[from + step - 1] < value; step *= 2) from += step;
  const auto end = sorted.begin() + std::min(from + step - 1, sorted.size());
  return std::lower_bound(sorted.begin() + from, end, value) - sorted.begin();
}

// Where two strictly ascending lists have the same value.
struct Matches {
  Buffer<uint32_t> left;
  Buffer<uint32_t> right;
};
Matches Intersect(Indexes left, Indexes right);

// A key to sort by, and what it is the key of.
struct alignas(16) SortItem {
  uint64_t tag;
  uint64_t key;
};
// By key, then by tag.
void Sort(std::span<SortItem> items);

}  // namespace quern
