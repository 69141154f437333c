#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "store/segment_rows.h"

namespace quern {

// RowTests, ready for packed columns.
class Sieve {
 public:
  Sieve() = default;
  explicit Sieve(const RowTests& tests);

  bool empty() const { return lists_.empty(); }
  // Whether the bounds of the segment's columns show that no row passes.
  bool Excludes(const Segment& segment) const;
  // Clears the mark of each row that fails.
  void Unmark(const Slice& slice, uint8_t* marks) const;

 private:
  std::vector<std::vector<CellTest>> lists_;
};

// Which rows a scan keeps: those that are not deleted, have the right time, and pass its tests.
class RowFilter {
 public:
  // `names` is the dictionary of event names.
  RowFilter(const Scan& scan, const Dictionary& names);

  // Whether a segment can have rows in the scan. Tests play no part, as they must not move splits.
  bool Overlaps(const StoredSegment& segment) const;
  bool Excludes(const Segment& segment) const { return kept_.Excludes(segment); }

  // For each row of the joined slices, 1 if it is kept and 0 if not. Empty if no row can be
  // dropped.
  Buffer<uint8_t> Marks(std::span<const Slice> slices) const;
  // The same, for Scan::needed alone.
  Buffer<uint8_t> Needed(std::span<const Slice> slices) const;

 private:
  bool CutsTime(const StoredSegment& segment) const;

  const Table table_;
  const int64_t from_;
  const int64_t to_;
  Sieve kept_;
  Sieve needed_;
};

}  // namespace quern
