// Rows in memory that become one segment.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "store/batch.h"
#include "store/indexes.h"
#include "store/manifest.h"

namespace quern {

// The order in which a segment's users are put.
struct UserOrder {
  Indexes codes;  // By stored id. If it is empty, the ids themselves serve.
  uint64_t identity_version = kUnranked;
};

struct WrittenSegment {
  StoredSegment segment;
  std::vector<Edit::Column> counts;
};

// Its rows are numbered through all of its batches.
class Piece {
 public:
  // Sorts the rows, of which there is at least one. Events must be of one month. A segment of
  // `full_rows` rows or more is marked as full.
  Piece(Table table, std::vector<Batch> batches, const UserOrder& order, uint64_t full_rows,
        unsigned threads);

  Table table() const { return table_; }
  const std::vector<Batch>& batches() const { return batches_; }
  Indexes ids() const { return ids_; }
  int64_t min_time() const { return min_time_; }
  int64_t max_time() const { return max_time_; }

  // What rows are sorted by, before arrival. An event's time must be in the piece's range.
  uint64_t Key(uint32_t id, double time) const {
    const uint64_t code = order_.codes.empty() ? id : order_.codes[id];
    return code << 32 | (table_ == Table::kPeople ? id : static_cast<int64_t>(time) - min_time_);
  }
  // Each row's key and, as the tag, its number.
  std::span<const SortItem> sorted() const { return sorted_; }

  void Drop(Indexes rows);

  // Requires a row. `poll` is called now and then, from any thread, and may throw. The caller
  // closes `out`.
  WrittenSegment Write(BlobWriter& out, unsigned threads, const std::function<void()>& poll) &&;

 private:
  Buffer<uint32_t> ArrivalOrder() const;
  void CountTies(Indexes arrival_order);

  Table table_;
  std::vector<Batch> batches_;
  UserOrder order_;
  uint64_t full_rows_;
  Buffer<uint32_t> ids_;
  Buffer<double> times_;
  Buffer<uint32_t> ties_;
  int64_t min_time_ = 0;
  int64_t max_time_ = 0;
  Buffer<SortItem> sorted_;
};

}  // namespace quern
