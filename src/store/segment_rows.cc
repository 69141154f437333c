#include "store/segment_rows.h"

#include <algorithm>
#include <optional>

namespace quern {
namespace {

// For each position in the joined slices, the rows that show it.
class Inverse {
 public:
  Inverse(Indexes order, size_t positions) : first_(positions, kEnd), next_(order.size()) {
    for (size_t row = order.size(); row-- > 0;) next_[row] = std::exchange(first_[order[row]], row);
  }

  // Turns the positions on the left, which count from `offset`, into rows.
  Matches Apply(const Matches& found, uint32_t offset) const {
    Matches shown;
    for (size_t i = 0; i < found.left.size(); ++i) {
      for (uint32_t row = first_[offset + found.left[i]]; row != kEnd; row = next_[row]) {
        shown.left.push_back(row);
        shown.right.push_back(found.right[i]);
      }
    }
    return shown;
  }

 private:
  static constexpr uint32_t kEnd = 0xFFFF'FFFF;

  Buffer<uint32_t> first_;
  Buffer<uint32_t> next_;
};

std::vector<Slice> Only(Slice slice) {
  std::vector<Slice> slices;
  slices.push_back(std::move(slice));
  return slices;
}

}  // namespace

Slice Slice::Select(Buffer<uint32_t> positions) const {
  if (!list.empty()) return Of(*segment, Pick(list, positions));
  for (const uint32_t first = begin; uint32_t& position : positions) position += first;
  return Of(*segment, std::move(positions));
}

Slice Slice::Keep(std::span<const uint8_t> kept) const {
  if (!list.empty()) return Select(MarkedPositions(kept));
  Slice slice = Of(*segment, MarkedPositions(kept, begin));
  if (slice.list.empty()) return slice;
  slice.marks.resize(slice.end - slice.begin);
  std::ranges::copy(kept.subspan(slice.begin - begin, slice.marks.size()), slice.marks.begin());
  return slice;
}

SegmentRows::SegmentRows(std::vector<Slice> slices)
    : slices_(std::make_shared<const std::vector<Slice>>(std::move(slices))) {
  for (const Slice& slice : *slices_) joined_size_ += slice.rows().size();
}

SegmentRows::SegmentRows(Slice slice) : SegmentRows(Only(std::move(slice))) {}

SegmentRows SegmentRows::Select(Indexes positions) const {
  if (order_) return Reorder(RowOrder(Pick(order_->list(), positions)));
  Buffer<uint32_t> list(positions.size());
  std::ranges::copy(positions, list.begin());
  if (slices_->size() != 1 || !StrictlyAscending(positions)) {
    return Reorder(RowOrder(std::move(list)));
  }
  return SegmentRows(slices_->front().Select(std::move(list)));
}

template <typename T, typename Read>
Buffer<T> SegmentRows::Gather(Read read) const {
  Buffer<T> joined(joined_size_ + RowOrder::kStride);
  T* out = joined.data();
  for (const Slice& slice : *slices_) {
    read(*slice.segment, slice.rows(), out);
    out += slice.rows().size();
  }
  joined.resize(joined_size_);
  return InOrder(std::move(joined));
}

Buffer<uint32_t> SegmentRows::Ids(Indexes table) const {
  return Gather<uint32_t>([&](const Segment& segment, const Positions& rows, uint32_t* out) {
    segment.ReadIds(rows, table, out);
  });
}

Buffer<double> SegmentRows::Times() const {
  return Gather<double>([](const Segment& segment, const Positions& rows, double* out) {
    segment.times().Read(rows, out);
  });
}

Buffer<double> SegmentRows::Offsets() const {
  return Gather<double>([](const Segment& segment, const Positions& rows, double* out) {
    segment.offsets().Read(rows, out);
  });
}

Buffer<uint64_t> SegmentRows::Arrivals() const {
  return Gather<uint64_t>([](const Segment& segment, const Positions& rows, uint64_t* out) {
    segment.ReadArrivals(rows, out);
  });
}

Buffer<uint32_t> SegmentRows::Codes(uint32_t column) const {
  return Gather<uint32_t>([&](const Segment& segment, const Positions& rows, uint32_t* out) {
    if (const ColumnReader* reader = segment.column(column)) return reader->ReadCodes(rows, out);
    std::fill_n(out, rows.size(), kUndefinedCode);
  });
}

Buffer<double> SegmentRows::Numbers(uint32_t column) const {
  return Gather<double>([&](const Segment& segment, const Positions& rows, double* out) {
    const ColumnReader* reader = segment.column(column);
    if (reader != nullptr && reader->has_numbers()) return reader->ReadNumbers(rows, out);
    std::fill_n(out, rows.size(), 0.0);
  });
}

Buffer<uint32_t> SegmentRows::Columns() const {
  Buffer<uint32_t> all;
  for (const Slice& slice : *slices_) {
    Buffer<uint32_t> more;
    std::ranges::set_union(all, slice.segment->columns(), std::back_inserter(more));
    all = std::move(more);
  }
  return all;
}

std::vector<Cells> SegmentRows::ReadCells(Indexes columns) const {
  std::optional<Inverse> inverse;
  if (order_) inverse.emplace(order_->list(), joined_size_);
  std::vector<Buffer<uint32_t>> places(slices_->size());
  for (size_t i = 0; i < places.size() && columns.size() > 1; ++i) {
    places[i] = PlacesOf((*slices_)[i].rows());
  }
  std::vector<Cells> all;
  for (const uint32_t column : columns) {
    Cells cells = {column};
    uint32_t offset = 0;
    for (const Slice& slice : *slices_) {
      if (const ColumnReader* reader = slice.segment->column(column)) {
        Matches found = reader->FindCells(slice.rows(), places[&slice - slices_->data()]);
        if (inverse) {
          found = inverse->Apply(found, offset);
        } else {
          for (uint32_t& row : found.left) row += offset;
        }
        if (!found.left.empty()) reader->AppendCells(found.right, found.left, cells);
      }
      offset += slice.rows().size();
    }
    if (cells.size() > 0) all.push_back(std::move(cells));
  }
  return all;
}

Batch SegmentRows::ReadBatch(Indexes columns) const {
  Batch batch = {0, Ids(), Times(), Offsets(), Arrivals(), ReadCells(columns)};
  for (Cells& cells : batch.columns) {
    if (!order_ && cells.size() == size()) cells.rows = Buffer<uint32_t>();
  }
  return batch;
}

}  // namespace quern
