#pragma once

#include <cstdint>
#include <optional>

#include "exec/stage.h"
#include "stream/line_merger.h"
#include "stream/line_sorter.h"
#include "stream/stream_job.h"

namespace quern {

// Between mappers and reducers. A map task sorts its lines, through the combiner if there is one,
// into runs for each partition. A reduce task merges its runs into the reducer, and yields what
// that writes.
class LineShuffle : public StageOutput, public StageInput {
 public:
  LineShuffle(const TaskEnvironment& environment, StreamJob job, LineChunks chunks)
      : environment_(environment), job_(std::move(job)), chunks_(std::move(chunks)) {}

  void Start(const TaskInput& task, BlockSink& out) override;
  void Add(ColumnBatch& batch) override;
  void Finish() override;

  Shape shape() const override { return chunks_.shape(); }
  uint64_t Read(const TaskInput& task, const TakeBatch& take) override;

 private:
  void StartSortingIntoBlocks(uint64_t memory);
  void Combine(LineMerger& runs);

  const TaskEnvironment& environment_;
  const StreamJob job_;
  const LineChunks chunks_;
  uint32_t task_ = 0;
  BlockSink* out_ = nullptr;
  std::optional<LineSorter> sorter_;
  std::optional<LineMerger> uncombined_;
};

}  // namespace quern
