#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "store/segment_rows.h"

namespace quern {

// Which rows a scan keeps: those that are not deleted, and have the right time and name.
class RowFilter {
 public:
  // `names` is the dictionary of event names.
  RowFilter(const Scan& scan, const Dictionary& names);

  // Whether a segment can have rows in the scan. Names play no part, as they must not move splits.
  bool Overlaps(const StoredSegment& segment) const;

  // For each row of the joined slices, 1 if it is kept and 0 if not. Empty if no row can be
  // dropped.
  std::vector<uint8_t> Marks(std::span<const Slice> slices) const;

 private:
  bool CutsTime(const StoredSegment& segment) const;
  void MarkNames(const Slice& slice, uint8_t* marks) const;
  void Mark(const Slice& slice, uint8_t* marks) const;

  const Table table_;
  const int64_t from_;
  const int64_t to_;
  std::optional<std::vector<uint32_t>> name_codes_;
  std::vector<uint8_t> wanted_;  // By code, if there are many names.
};

}  // namespace quern
