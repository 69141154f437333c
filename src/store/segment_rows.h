#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "store/batch.h"
#include "store/row_order.h"
#include "store/segment.h"

namespace quern {

// Rows of one segment, in their stored order.
struct Slice {
  const Segment* segment;
  uint32_t begin = 0;
  uint32_t end = 0;
  // As in Positions.
  Buffer<uint32_t> list;
  Buffer<uint8_t> marks;

  static Slice Of(const Segment& segment, Buffer<uint32_t> rows) {
    const Positions positions = Positions::Of(rows);
    return {&segment, positions.begin, positions.end, std::move(rows)};
  }
  Positions rows() const { return {begin, end, list, marks.empty() ? nullptr : marks.data()}; }
  // Its rows at the ascending `positions`.
  Slice Select(Buffer<uint32_t> positions) const;
  // Those of its rows whose marks are set.
  Slice Keep(std::span<const uint8_t> kept) const;
};

// Rows from any segments, in any order. The segments outlive it.
//
// A column is read slice by slice, in plain vectorised loops, and then put in order while it is in
// the cache.
class SegmentRows {
 public:
  // The slices one after another.
  explicit SegmentRows(std::vector<Slice> slices);
  explicit SegmentRows(Slice slice);

  uint32_t size() const { return order_ ? order_->size() : joined_size_; }
  const std::vector<Slice>& slices() const { return *slices_; }

  SegmentRows Select(Indexes positions) const;
  // Other rows of the same slices, by their positions when those are joined.
  SegmentRows Reorder(RowOrder order) const {
    return {slices_, joined_size_, std::make_shared<const RowOrder>(std::move(order))};
  }

  // Puts an item for each row of the joined slices in the order of these rows.
  template <typename T>
  Buffer<T> InOrder(Buffer<T> joined) const {
    if (!order_) return joined;
    joined.resize(joined_size_ + RowOrder::kStride);
    return order_->Apply(joined);
  }

  // Stored ids, or their items in `table`.
  Buffer<uint32_t> Ids(Indexes table = {}) const;
  Buffer<double> Times() const;
  Buffer<double> Offsets() const;
  Buffer<uint64_t> Arrivals() const;
  Buffer<uint32_t> Codes(uint32_t column) const;
  // A row without a number gets an arbitrary one.
  Buffer<double> Numbers(uint32_t column) const;

  // The columns that the rows' segments have, ascending.
  Buffer<uint32_t> Columns() const;
  // Those of `columns` that have a value. Their rows ascend unless the rows were reordered.
  std::vector<Cells> ReadCells(Indexes columns) const;
  Batch ReadBatch(Indexes columns) const;

 private:
  SegmentRows(std::shared_ptr<const std::vector<Slice>> slices, uint32_t joined_size,
              std::shared_ptr<const RowOrder> order)
      : slices_(std::move(slices)), joined_size_(joined_size), order_(std::move(order)) {}

  template <typename T, typename Read>
  Buffer<T> Gather(Read read) const;

  std::shared_ptr<const std::vector<Slice>> slices_;
  uint32_t joined_size_ = 0;
  std::shared_ptr<const RowOrder> order_;  // Of the joined slices. May be null.
};

}  // namespace quern
