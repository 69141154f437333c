#include "mine/search/basket_rows.h"

#include <array>

#include "store/hash.h"

namespace quern::mining {

uint32_t RowMerger::Add(Indexes items, uint32_t weight) {
  const auto hash = static_cast<uint32_t>(
      HashBytes({reinterpret_cast<const char*>(items.data()), items.size_bytes()}));
  const size_t mask = slots_.size() - 1;
  size_t at = hash & mask;
  for (; slots_[at].row != UINT32_MAX; at = (at + 1) & mask) {
    if (slots_[at].hash != hash || !std::ranges::equal(rows_.items(slots_[at].row), items))
      continue;
    rows_.words[slots_[at].row] += weight;
    return slots_[at].row;
  }
  const auto row = static_cast<uint32_t>(rows_.end());
  slots_[at] = {hash, row};
  rows_.Add(items, weight);
  if (++size_ * 2 > slots_.size()) Grow();
  return row;
}

void RowMerger::Grow() {
  std::vector<Slot> larger(slots_.size() * 2);
  const size_t mask = larger.size() - 1;
  for (const Slot& slot : slots_) {
    if (slot.row == UINT32_MAX) continue;
    size_t at = slot.hash & mask;
    while (larger[at].row != UINT32_MAX) at = (at + 1) & mask;
    larger[at] = slot;
  }
  slots_ = std::move(larger);
}

// An item's place is the number of smaller items. Counting them takes no branch that a processor
// could mispredict, and vectorises.
void SortItems(std::span<uint32_t> items) {
  constexpr size_t kLongest = 96;
  constexpr size_t kLanes = 8;
  if (items.size() > kLongest) return std::sort(items.begin(), items.end());
  std::array<int32_t, kLongest + kLanes> copy;
  std::ranges::copy(items, copy.begin());
  std::fill_n(copy.begin() + items.size(), kLanes, INT32_MAX);
  for (size_t first = 0; first < items.size(); first += kLanes) {
    std::array<int32_t, kLanes> places = {};
    for (size_t other = 0; other < items.size(); ++other) {
#pragma GCC unroll 8
      for (size_t lane = 0; lane < kLanes; ++lane) places[lane] += copy[other] < copy[first + lane];
    }
    for (size_t lane = 0; lane < std::min(kLanes, items.size() - first); ++lane) {
      items[places[lane]] = copy[first + lane];
    }
  }
}

}  // namespace quern::mining
