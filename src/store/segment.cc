#include "store/segment.h"

#include <algorithm>
#include <bit>

#include "base/bytes.h"

namespace quern {

Segment::Segment(BlobFiles& files, const Manifest& manifest, uint32_t position)
    : files_(files),
      stored_(manifest.segments[position]),
      position_(position),
      layout_(Decode<SegmentLayout>(files.Open(stored_.layout).ReadAll())),
      times_(files, layout_.times),
      offsets_(files, layout_.offsets),
      ties_(files, layout_.ties),
      readers_(layout_.columns.size()) {}

void Segment::ReadIds(const Positions& rows, Indexes table, uint32_t* out) const {
  if (rows.size() == 0) return;
  const Indexes ids = run_ids();
  const Indexes starts = run_starts();
  const auto value = [&](size_t run) { return table.empty() ? ids[run] : table[ids[run]]; };
  size_t run = std::ranges::upper_bound(starts, rows.begin) - starts.begin() - 1;
  const uint32_t count = rows.end - rows.begin;
  if (count > 16 * size_t{rows.size()}) {
    for (size_t i = 0; i < rows.size(); ++i) {
      run = Gallop(starts, run + 1, rows.list[i] + 1) - 1;
      out[i] = value(run);
    }
    return;
  }
  // Most runs are short, and their ends cannot be predicted. So each fills a fixed number of rows,
  // and the next one overwrites the excess.
  constexpr uint32_t kStride = 16;
  Buffer<uint32_t> all(count + kStride);
  for (uint32_t at = 0; at < count; ++run) {
    const uint32_t end = std::min(starts[run + 1] - rows.begin, count);
    const uint32_t id = value(run);
    for (; at < end; at += kStride) std::fill_n(&all[at], kStride, id);
    at = end;
  }
  if (rows.list.empty()) std::copy_n(all.data(), count, out);
  for (size_t i = 0; i < rows.list.size(); ++i) out[i] = all[rows.list[i] - rows.begin];
}

void Segment::ReadArrivals(const Positions& rows, uint64_t* out) const {
  for (const uint32_t tie : ties_.Read<uint32_t>(rows)) *out++ = uint64_t{position_} << 32 | tie;
}

const ColumnReader* Segment::ReaderAt(size_t place, uint32_t column) const {
  if (place == readers_.size() || layout_.columns[place] != column) return nullptr;
  if (!readers_[place]) {
    readers_[place] = std::make_unique<ColumnReader>(
        files_, Decode<ColumnLayout>(files_.Open(layout_.layouts[place]).ReadAll()));
  }
  return readers_[place].get();
}

const ColumnReader* Segment::column(uint32_t column) const {
  return ReaderAt(std::ranges::lower_bound(layout_.columns, column) - layout_.columns.begin(),
                  column);
}

std::vector<const ColumnReader*> Segment::Readers(Indexes columns) const {
  std::vector<const ColumnReader*> readers(columns.size());
  for (size_t i = 0, place = 0; i < columns.size(); ++i) {
    place = Gallop<uint32_t>(layout_.columns, place, columns[i]);
    readers[i] = ReaderAt(place, columns[i]);
  }
  return readers;
}

const std::vector<uint64_t>& Segment::deleted_bitmap() const {
  if (deleted_.empty()) {
    std::vector<uint64_t> bitmap(stored_.rows / 64 + 1);
    for (const Blob& blob : stored_.deleted) {
      for (const uint32_t row : files_.Open(blob).Array<uint32_t>()) {
        bitmap.at(row / 64) |= uint64_t{1} << (row % 64);
      }
    }
    deleted_ = std::move(bitmap);
  }
  return deleted_;
}

bool Segment::IsDeleted(uint32_t row) const {
  return has_deletions() && (deleted_bitmap()[row / 64] >> (row % 64) & 1) != 0;
}

void Segment::UnmarkDeleted(const Positions& rows, uint8_t* marks) const {
  if (!has_deletions()) return;
  if (!rows.list.empty()) {
    for (size_t i = 0; i < rows.list.size(); ++i) marks[i] &= IsDeleted(rows.list[i]) ? 0 : 1;
    return;
  }
  const std::vector<uint64_t>& bitmap = deleted_bitmap();
  for (uint32_t word = rows.begin / 64; word * 64 < rows.end; ++word) {
    for (uint64_t bits = bitmap[word]; bits != 0; bits &= bits - 1) {
      const uint32_t row = word * 64 + std::countr_zero(bits);
      if (row >= rows.begin && row < rows.end) marks[row - rows.begin] = 0;
    }
  }
}

}  // namespace quern
