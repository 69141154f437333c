#pragma once

#include <string>
#include <vector>

#include "exec/compile/pushdown.h"
#include "exec/context.h"
#include "exec/stage.h"
#include "plan/plan.h"
#include "plan/usage.h"

namespace quern {

// Reads the records of Events, People or a join, with their selectors applied.
class SourceReader : public SourceInput {
 public:
  // `usage` is what the query observes of a record. With `by_user`, batches have users().
  SourceReader(Context& context, const Source& source, const Pushdown& pushdown, const Usage& usage,
               bool by_user);

  Shape shape() const override { return shape_; }
  uint64_t Read(const TaskInput& task, const TakeBatch& take) override;
  std::vector<uint64_t> SplitRows() const override;
  std::string Fingerprint() const override { return snapshot_.token(); }
  std::string Describe() const override;

 private:
  Shape BindEvents(Context& context, const Usage& usage);
  ColumnBatch ReadProfiles(uint32_t first_user, uint32_t end_user) const;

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
