#include "store/row_filter.h"

#include <algorithm>

namespace quern {
namespace {

ColumnTest NameTest(const std::vector<std::string>& wanted, const Dictionary& names) {
  ColumnTest test = {kNameColumn, std::vector<uint8_t>(kFirstEntry + names.size())};
  for (const std::string& name : wanted) {
    if (const auto entry = names.Find(name)) test.codes[kFirstEntry + *entry] = 1;
  }
  return test;
}

bool MayPass(const CellTest& test, const Segment& segment) {
  if (test.column == kTimeColumn) {
    return test.MayPass(static_cast<double>(segment.stored().min_time),
                        static_cast<double>(segment.stored().max_time));
  }
  const ColumnReader* column = segment.column(test.column);
  return column != nullptr ? column->MayPass(test) : test.codes[kUndefinedCode] != 0;
}

void Mark(const CellTest& test, const Slice& slice, std::span<uint8_t> marks) {
  if (test.column == kTimeColumn) {
    if (test.codes[kNumberCode] != 0) {
      slice.segment->times().Mark(slice.rows(), test.numbers, marks.data());
    }
  } else if (const ColumnReader* column = slice.segment->column(test.column)) {
    column->Mark(test, slice.rows(), marks.data());
  } else if (test.codes[kUndefinedCode] != 0) {
    std::ranges::fill(marks, 1);
  }
}

// Calls mark(slice, marks) for each slice, with all its marks set.
template <typename Mark>
Buffer<uint8_t> MarkSlices(std::span<const Slice> slices, Mark mark) {
  size_t size = 0;
  for (const Slice& slice : slices) size += slice.rows().size();
  Buffer<uint8_t> marks = NewMarks(size, 1);
  uint8_t* rest = marks.data();
  for (const Slice& slice : slices) mark(slice, std::exchange(rest, rest + slice.rows().size()));
  return marks;
}

}  // namespace

Sieve::Sieve(const RowTests& tests) {
  for (const std::vector<ColumnTest>& list : tests) lists_.emplace_back(list.begin(), list.end());
}

bool Sieve::Excludes(const Segment& segment) const {
  return std::ranges::any_of(lists_, [&](const std::vector<CellTest>& list) {
    return std::ranges::none_of(list, [&](const CellTest& test) { return MayPass(test, segment); });
  });
}

void Sieve::Unmark(const Slice& slice, uint8_t* marks) const {
  for (const std::vector<CellTest>& list : lists_) {
    Buffer<uint8_t> passed = NewMarks(slice.rows().size(), 0);
    for (const CellTest& test : list) Mark(test, slice, passed);
    KeepMarks(passed, marks);
  }
}

RowFilter::RowFilter(const Scan& scan, const Dictionary& names)
    : table_(scan.table),
      from_(table_ == Table::kEvents ? scan.from : Scan().from),
      to_(table_ == Table::kEvents ? scan.to : Scan().to) {
  if (table_ != Table::kEvents) return;
  RowTests tests = scan.tests;
  if (scan.names) tests.push_back({NameTest(*scan.names, names)});
  kept_ = Sieve(tests);
  needed_ = Sieve(scan.needed);
}

bool RowFilter::Overlaps(const StoredSegment& segment) const {
  return segment.table == table_ && segment.max_time >= from_ && segment.min_time < to_;
}

bool RowFilter::CutsTime(const StoredSegment& segment) const {
  return segment.min_time < from_ || segment.max_time >= to_;
}

Buffer<uint8_t> RowFilter::Marks(std::span<const Slice> slices) const {
  const auto drops = [this](const Slice& slice) {
    return slice.segment->has_deletions() || CutsTime(slice.segment->stored());
  };
  if (kept_.empty() && std::ranges::none_of(slices, drops)) return {};
  return MarkSlices(slices, [this](const Slice& slice, uint8_t* marks) {
    const Segment& segment = *slice.segment;
    if (CutsTime(segment.stored())) {
      std::fill_n(marks, slice.rows().size(), 0);
      segment.times().Mark(slice.rows(), from_, to_ - 1, marks);
    }
    kept_.Unmark(slice, marks);
    segment.UnmarkDeleted(slice.rows(), marks);
  });
}

Buffer<uint8_t> RowFilter::Needed(std::span<const Slice> slices) const {
  if (needed_.empty()) return {};
  return MarkSlices(slices,
                    [this](const Slice& slice, uint8_t* marks) { needed_.Unmark(slice, marks); });
}

}  // namespace quern
