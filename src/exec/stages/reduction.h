#pragma once

#include <memory>
#include <vector>

#include "exec/aggregates/aggregate.h"
#include "exec/context.h"
#include "exec/stages/group_table.h"
#include "exec/stages/shuffle.h"

namespace quern {

// The keys and reducers of a reduce, groupBy or groupByUser, bound to the columns of its input.
struct Reduction {
  struct Entry {
    std::shared_ptr<Aggregate> aggregate;
    // For a function(accumulators, items) that has to be probed: what runs, with the same shape,
    // unless its verdict is that it merges.
    std::shared_ptr<WholeGroupAggregate> unless_merging;
    std::shared_ptr<MergeProbe> probe;
    uint32_t callback = 0;
  };
  std::vector<KeyColumn> keys;
  std::vector<Entry> reducers;
  bool reducer_list = false;
  bool plain_key = false;  // For mapReduce: the key is one value, and not an array of parts.

  Shape ValueShape() const;
  // A new column for each key.
  std::vector<Shape> NewKeyColumns(Context& context) const;
  // {key, value}.
  Shape RowShape(std::vector<Shape> key_columns) const;
};

// reduce, which yields only the value, and groupBy.
std::unique_ptr<Shuffle> MakeGroupShuffle(Context& context, Reduction reduction, bool keyed);

// groupByUser, which needs no shuffle, since a batch holds whole users in key order. The groups
// of one user are put in key order too if `ordered` is set. Sets `output` to the rows' shape.
Transform MakeUserGrouper(Context& context, Reduction reduction, bool ordered, Shape& output);

}  // namespace quern
