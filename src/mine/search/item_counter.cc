#include "mine/search/item_counter.h"

#include <algorithm>

namespace quern::mining {
namespace {

// With more items than this for each row, it pays to list those that were counted.
constexpr size_t kMostItemsToSweep = 16;

}  // namespace

void ItemCounter::Count(const BasketRows& rows, Indexes chosen, uint32_t own, uint32_t end,
                        uint32_t min_count, Buffer<Extension>& out) {
  uint32_t* const counts = counts_.data();
  uint32_t* const touched = touched_.data();
  size_t size = 0;
  if (end <= chosen.size() * kMostItemsToSweep) {
    ScanRows(rows, chosen, own, end != own, [&](uint32_t weight, const uint32_t* at, auto is_end) {
      for (; !is_end(at); ++at) counts[*at] += weight;
    });
    for (uint32_t item = 0; item < end; ++item) {
      touched[size] = item;
      size += counts[item] >= min_count;
    }
    out.resize(size);
    for (size_t i = 0; i < size; ++i) out[i] = {touched[i], counts[touched[i]]};
    std::fill_n(counts, end, 0);
    return;
  }
  ScanRows(rows, chosen, own, end != own, [&](uint32_t weight, const uint32_t* at, auto is_end) {
    for (; !is_end(at); ++at) {
      const uint32_t item = *at;
      touched[size] = item;
      size += counts[item] == 0;
      counts[item] += weight;
    }
  });
  size_t kept = 0;
  for (size_t i = 0; i < size; ++i) {
    const uint32_t item = touched[i];
    const bool frequent = counts[item] >= min_count;
    touched[kept] = item;
    kept += frequent;
    counts[item] &= -static_cast<uint32_t>(frequent);
  }
  SortItems({touched, kept});
  out.resize(kept);
  for (size_t i = 0; i < kept; ++i) out[i] = {touched[i], std::exchange(counts[touched[i]], 0)};
}

}  // namespace quern::mining
