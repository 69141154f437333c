#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "exec/columns/column_batch.h"
#include "exec/columns/tuple_index.h"

namespace quern {

struct KeyColumn {
  Shape column;
  bool multiple = false;  // An array makes a group for each item, and is not spliced.
};

// Numbers the groups of JQL's keys.
//
// Splicing makes keys vary in length, but the table has a fixed number of parts. A key of another
// length is held as an array in the first part, with an empty array in each of the others. So each
// key has one form, and splicing the parts gives it back.
class GroupTable {
 public:
  // There is at least one key.
  explicit GroupTable(std::vector<KeyColumn> keys);

  // The group of each row. A row that falls in several groups is first repeated within `batch`,
  // and `origins`, otherwise left empty, then has the row that each came from.
  Buffer<uint32_t> Assign(ColumnBatch& batch, Buffer<uint32_t>& origins);
  // The groups of keys that Keys gave, here or in another task.
  Buffer<uint32_t> Restore(std::span<const Vector> keys);

  // A bound on the group numbers. Not every number below it is a group.
  uint32_t count() const { return index_.size(); }
  Buffer<uint32_t> Groups() const;
  std::vector<Vector> Keys(Indexes groups) const { return index_.Decode(groups); }
  // The positions within `groups`, in the order of their keys.
  Buffer<uint32_t> Order(Indexes groups) const;
  // The spliced array.
  Value Key(uint32_t group) const;

 private:
  // Works out the groups of those of `tuples` that are new.
  void Resolve(Indexes tuples);
  std::vector<Value::Array> Expand(std::span<const Vector> parts, size_t row) const;

  std::vector<KeyColumn> keys_;
  TupleIndex index_;
  // Once a key has held an array: for each tuple as it comes from a batch, its groups, or nothing
  // if it has not come yet. And whether each tuple is a group.
  std::vector<Buffer<uint32_t>> targets_;
  std::vector<bool> live_;
  bool redirecting_ = false;
};

}  // namespace quern
