// The rows that hold one item, copied into flat arrays. Rows are short and of every length, so a
// loop over each one would end in a mispredicted branch. Loops over these arrays have none.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mine/search/basket_rows.h"
#include "mine/search/search.h"

namespace quern::mining {

// A place where an item is: its row, and the number of items before it there.
struct Occurrence {
  uint32_t row;
  uint32_t before;
};

// The occurrences of each item of a range.
class Occurrences {
 public:
  // Makes room for items whose counts are those of `extensions`, in no more than `rows` rows.
  void Reset(ItemRange range, std::span<const Extension> extensions, size_t rows);
  // Items outside the range are ignored.
  void Add(uint32_t item, Occurrence occurrence) {
    const size_t index = std::min<size_t>(item - first_, size_);
    Occurrence*& end = ends_[index];
    *end = occurrence;
    end += index < size_;
  }

  std::span<const Occurrence> of(uint32_t item) const {
    return {starts_[item - first_], ends_[item - first_]};
  }

 private:
  uint32_t first_ = 0;
  size_t size_ = 0;
  Buffer<Occurrence> all_;
  Buffer<Occurrence*> starts_;
  Buffer<Occurrence*> ends_;
};

class Projection {
 public:
  // Rows are read this many items at a time, so their words must have as many more at the end.
  static constexpr size_t kStride = 16;

  explicit Projection(uint32_t item_count)
      : counts_(item_count), places_(item_count), touched_(item_count + 1) {}

  // Takes the rows whole, or only up to the occurrence. Those with no other item are left out.
  void Gather(const Buffer<uint32_t>& words, std::span<const Occurrence> occurrences, bool whole);
  // The items that are in at least `min_count` baskets. All are below `end`.
  void Count(uint32_t end, uint32_t min_count, Buffer<Extension>& out);
  // Keeps only these items, and numbers each by its place among them.
  void Keep(std::span<const Extension> kept);

  // An entry is an item and the number of its row here, and they are in order of row.
  Indexes items() const { return {items_.data(), size_}; }
  Indexes entry_rows() const { return {entry_rows_.data(), size_}; }

  size_t rows() const { return rows_; }
  uint32_t weight(size_t row) const { return weights_[row]; }
  Occurrence source(size_t row) const { return sources_[row]; }
  // After Keep, the entries before a row's. There is one more of these than rows.
  uint32_t start(size_t row) const { return starts_[row]; }

 private:
  size_t size_ = 0;
  size_t rows_ = 0;
  Buffer<uint32_t> items_;
  Buffer<uint32_t> entry_rows_;
  Buffer<uint32_t> weights_;
  Buffer<Occurrence> sources_;
  Buffer<uint32_t> starts_;
  // These two are by item, and all zero between calls.
  std::vector<uint32_t> counts_;
  std::vector<uint32_t> places_;
  Buffer<uint32_t> touched_;
};

// Makes a buffer at least this large. What it held may be lost.
template <typename T>
void MakeRoom(Buffer<T>& buffer, size_t size) {
  if (buffer.size() >= size) return;
  buffer.clear();
  buffer.resize(size);
}

}  // namespace quern::mining
