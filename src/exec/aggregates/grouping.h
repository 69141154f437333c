#pragma once

#include <cstdint>
#include <optional>

#include "base/buffer.h"
#include "exec/columns/column_batch.h"
#include "exec/columns/kernels.h"

namespace quern {

// Rows listed group by group. The rows of a group keep their order.
struct Runs {
  Buffer<uint32_t> groups;
  Buffer<uint32_t> starts;  // One more than groups.
  Buffer<uint32_t> rows;    // Empty if the rows are in this order already.

  // The batch with its rows in this order.
  ColumnBatch Arrange(const ColumnBatch& batch) const {
    return rows.empty() ? batch : batch.Select(rows);
  }
};

// Which group each row of a batch belongs to, in whichever form a reducer prefers.
class Grouping {
 public:
  // A number below `count` for each row.
  static Grouping ByIds(Buffer<uint32_t> ids, uint32_t count);
  // Group g is the rows from starts[g] to starts[g + 1].
  static Grouping ByRanges(Buffer<uint32_t> starts);

  uint32_t count() const { return count_; }
  bool by_ranges() const { return by_ranges_; }

  Indexes ids();
  // Only the groups that have rows.
  const Runs& runs();

 private:
  uint32_t count_ = 0;
  bool by_ranges_ = false;
  std::optional<Buffer<uint32_t>> ids_;
  std::optional<Runs> runs_;
};

// The slots of a Cargo or a ColumnStore, each of which belongs to a group.
class GroupedSlots {
 public:
  // Gives the next slots to these groups.
  void Append(Indexes groups);
  void Clear() { *this = {}; }

  Indexes owners() const { return owners_; }
  // The slots of each of `groups`, which may be none. `rows` is always filled.
  Runs Find(Indexes groups);

 private:
  Buffer<uint32_t> owners_;
  // All slots by group, and where each group's start. Built on demand.
  Buffer<uint32_t> sorted_;
  Buffer<uint32_t> starts_;
};

// A stable counting sort: fills `rows` with the rows in order of their key, which is below
// `count`, and returns where each key's rows start.
Buffer<uint32_t> SortByKey(Indexes keys, uint32_t count, Buffer<uint32_t>& rows);

}  // namespace quern
