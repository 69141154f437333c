// An immutable set of rows of one table. Events of one segment are in one calendar month.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <tuple>
#include <vector>

#include "store/column.h"
#include "store/manifest.h"

namespace quern {

// Rows are sorted by user, time and arrival. A run is a stretch of rows with one stored id.
struct SegmentLayout {
  Blob run_ids;
  Blob run_starts;  // With a last one that ends the last run.
  PackedArray times;
  PackedArray offsets;
  // Orders the rows of one time by arrival, for when a later link makes them one user's.
  PackedArray ties;
  std::vector<uint32_t> columns;  // Ascending.
  std::vector<Blob> layouts;      // The ColumnLayout of each.

  auto Fields() { return std::tie(run_ids, run_starts, times, offsets, ties, columns, layouts); }
};

// Reads one segment. One thread at a time may use it.
class Segment {
 public:
  // Segment number `position` of the manifest, which like the files outlives this object.
  Segment(BlobFiles& files, const Manifest& manifest, uint32_t position);

  const StoredSegment& stored() const { return stored_; }
  uint32_t position() const { return position_; }

  Indexes run_ids() const { return Array(layout_.run_ids, run_ids_); }
  Indexes run_starts() const { return Array(layout_.run_starts, run_starts_); }
  const PackedReader& times() const { return times_; }
  const PackedReader& offsets() const { return offsets_; }

  // The stored id of each row, or its item in `table` if that is not empty.
  void ReadIds(const Positions& rows, Indexes table, uint32_t* out) const;
  void ReadArrivals(const Positions& rows, uint64_t* out) const;

  Indexes columns() const { return layout_.columns; }
  // Null if no row has a value.
  const ColumnReader* column(uint32_t column) const;
  // The same, for many ascending columns.
  std::vector<const ColumnReader*> Readers(Indexes columns) const;

  bool has_deletions() const { return !stored_.deleted.empty(); }
  bool IsDeleted(uint32_t row) const;
  // Clears the mark of each deleted row.
  void UnmarkDeleted(const Positions& rows, uint8_t* marks) const;

 private:
  Indexes Array(const Blob& blob, Indexes& cache) const {
    if (cache.empty()) cache = files_.Open(blob).Array<uint32_t>();
    return cache;
  }
  // Null unless the column at that place in the layout is `column`.
  const ColumnReader* ReaderAt(size_t place, uint32_t column) const;
  const std::vector<uint64_t>& deleted_bitmap() const;

  BlobFiles& files_;
  const StoredSegment& stored_;
  const uint32_t position_;
  const SegmentLayout layout_;
  const PackedReader times_;
  const PackedReader offsets_;
  const PackedReader ties_;
  mutable Indexes run_ids_;
  mutable Indexes run_starts_;
  mutable std::vector<std::unique_ptr<ColumnReader>> readers_;
  mutable std::vector<uint64_t> deleted_;
};

}  // namespace quern
