#pragma once

#include <functional>
#include <vector>

#include "exec/context.h"
#include "plan/plan.h"
#include "plan/usage.h"

namespace quern {

struct ScanSizes {
  uint32_t batch_rows = 0;  // 0 picks the usual size of either.
  uint64_t split_rows = 0;
};

// Reads the records of Events, People or a join, with their selectors applied.
class SourceReader {
 public:
  // `usage` is what the query observes of a record. With `by_user`, batches have users().
  SourceReader(Context& context, const Source& source, const Usage& usage, bool by_user,
               const ScanSizes& sizes);

  const Shape& shape() const { return shape_; }
  const std::vector<Split>& splits() const { return splits_; }

  // Passes on each batch, which may be empty, until `take` returns false. Returns the rows read.
  uint64_t Read(const Split& split, const std::function<bool(ColumnBatch)>& take) const;

 private:
  Shape BindEvents(Context& context, const Usage& usage);

  const Snapshot& snapshot_;
  Source source_;
  Scan scan_;
  std::vector<Split> splits_;
  Shape shape_;
  std::vector<Transform> event_steps_;
  std::vector<Transform> profile_steps_;
  std::vector<Transform> join_steps_;
};

// Applies each in turn, as long as there are rows.
void ApplyAll(const std::vector<Transform>& transforms, ColumnBatch& batch);

}  // namespace quern
