// Baskets as the miners read them. Items are ranks: 0 is the item that is in the most baskets.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <tuple>
#include <vector>

#include "base/buffer.h"

namespace quern::mining {

// first <= item < end.
struct ItemRange {
  uint32_t first = 0;
  uint32_t end = 0;

  uint32_t size() const { return end - first; }
  bool contains(uint32_t item) const { return item - first < size(); }
  auto Fields() { return std::tie(first, end); }
};

// Rows laid end to end, each a weight, a size and that many ascending items. The weight is the
// number of baskets that the row stands for. A row is named by the offset at which it starts.
struct BasketRows {
  static constexpr uint32_t kHeader = 2;

  Buffer<uint32_t> words;

  uint32_t weight(size_t row) const { return words[row]; }
  Indexes items(size_t row) const { return {words.data() + row + kHeader, words[row + 1]}; }
  size_t next(size_t row) const { return row + kHeader + words[row + 1]; }
  size_t end() const { return words.size(); }

  void Add(Indexes items, uint32_t weight) {
    const size_t row = words.size();
    words.resize(row + kHeader + items.size());
    words[row] = weight;
    words[row + 1] = items.size();
    std::ranges::copy(items, words.data() + row + kHeader);
  }
};

// Collects rows, and merges equal ones into one of their total weight.
class RowMerger {
 public:
  // It grows beyond the `expected` rows if it must.
  explicit RowMerger(size_t expected = 0) : slots_(std::bit_ceil(2 * expected + 16)) {}

  // Returns the row.
  uint32_t Add(Indexes items, uint32_t weight);
  uint32_t& weight(uint32_t row) { return rows_.words[row]; }

  const BasketRows& rows() const { return rows_; }
  BasketRows Release() && { return std::move(rows_); }

 private:
  struct Slot {
    uint32_t hash = 0;
    uint32_t row = UINT32_MAX;
  };

  void Grow();

  BasketRows rows_;
  size_t size_ = 0;
  std::vector<Slot> slots_;
};

// Sorts a basket's items, which are distinct.
void SortItems(std::span<uint32_t> items);

}  // namespace quern::mining
