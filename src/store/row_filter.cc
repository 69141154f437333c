#include "store/row_filter.h"

#include <algorithm>

namespace quern {
namespace {

// Up to this many names, a vectorised pass for each beats looking every row up in a table.
constexpr size_t kFewNames = 8;

}  // namespace

RowFilter::RowFilter(const Scan& scan, const Dictionary& names)
    : table_(scan.table),
      from_(table_ == Table::kEvents ? scan.from : Scan().from),
      to_(table_ == Table::kEvents ? scan.to : Scan().to) {
  if (table_ != Table::kEvents || !scan.names) return;
  name_codes_.emplace();
  for (const std::string& name : *scan.names) {
    if (const auto entry = names.Find(name)) name_codes_->push_back(kFirstEntry + *entry);
  }
  if (name_codes_->size() <= kFewNames) return;
  wanted_.resize(kFirstEntry + names.size());
  for (const uint32_t code : *name_codes_) wanted_[code] = 1;
}

bool RowFilter::Overlaps(const StoredSegment& segment) const {
  return segment.table == table_ && segment.max_time >= from_ && segment.min_time < to_;
}

bool RowFilter::CutsTime(const StoredSegment& segment) const {
  return segment.min_time < from_ || segment.max_time >= to_;
}

void RowFilter::MarkNames(const Slice& slice, uint8_t* marks) const {
  const PackedReader& codes = slice.segment->column(kNameColumn)->codes();
  if (wanted_.empty()) {
    for (const uint32_t code : *name_codes_) codes.Mark(slice.rows(), code, code, marks);
  } else {
    for (const uint32_t code : codes.Read<uint32_t>(slice.rows())) *marks++ = wanted_[code];
  }
}

void RowFilter::Mark(const Slice& slice, uint8_t* marks) const {
  const Segment& segment = *slice.segment;
  const Positions rows = slice.rows();
  const bool cut = CutsTime(segment.stored());
  if (cut) segment.times().Mark(rows, from_, to_ - 1, marks);
  if (cut && name_codes_) {
    std::vector<uint8_t> named(rows.size());
    MarkNames(slice, named.data());
    std::ranges::transform(named, std::span(marks, named.size()), marks, std::bit_and());
  } else if (name_codes_) {
    MarkNames(slice, marks);
  } else if (!cut) {
    std::fill_n(marks, rows.size(), 1);
  }
  segment.UnmarkDeleted(rows, marks);
}

std::vector<uint8_t> RowFilter::Marks(std::span<const Slice> slices) const {
  size_t size = 0;
  bool drops = name_codes_.has_value();
  for (const Slice& slice : slices) {
    size += slice.rows().size();
    drops = drops || slice.segment->has_deletions() || CutsTime(slice.segment->stored());
  }
  if (!drops) return {};
  std::vector<uint8_t> marks(size);
  uint8_t* rest = marks.data();
  for (const Slice& slice : slices) {
    Mark(slice, rest);
    rest += slice.rows().size();
  }
  return marks;
}

}  // namespace quern
