// The two ends of a stage. Between them, transforms work on batches of elements.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "exec/columns/column_batch.h"
#include "exec/columns/shape.h"
#include "exec/verdicts.h"
#include "shuffle/block.h"

namespace quern {

struct TaskInput {
  uint32_t stage = 0;
  uint32_t index = 0;             // Within the stage: the split, the partition or the key range.
  std::span<const Block> blocks;  // After stage 0, in the order in which they were written.
  KeyRange range;
  Verdicts verdicts;
};

// Is given each batch, which may be empty, and returns whether it wants more.
using TakeBatch = std::function<bool(ColumnBatch)>;

class StageInput {
 public:
  virtual ~StageInput() = default;

  // Describes the elements that Read yields.
  virtual Shape shape() const = 0;
  // Returns the number of rows read.
  virtual uint64_t Read(const TaskInput& task, const TakeBatch& take) = 0;
};

// The input of stage 0, which has a task for each split.
class SourceInput : public StageInput {
 public:
  // An estimate of the rows in each split. There is at least one. Splits depend on the data, and
  // never on the number of workers.
  virtual std::vector<uint64_t> SplitRows() const = 0;
  // Changes when the data does. Workers must agree on it, and so must a checkpoint.
  virtual std::string Fingerprint() const = 0;
  // One line for --explain.
  virtual std::string Describe() const = 0;
};

// A task calls Start, Add for each batch, and Finish. A task that fails stops anywhere, so Start
// forgets all that came before.
class StageOutput {
 public:
  virtual ~StageOutput() = default;

  // `out` lasts until Finish returns.
  virtual void Start(const TaskInput& task, BlockSink& out) = 0;
  // The batch is not empty.
  virtual void Add(ColumnBatch& batch) = 0;
  virtual void Finish() = 0;
  // Once this is true, the task stops reading.
  virtual bool satisfied() const { return false; }
};

// Like a Transform, but it may hold elements back, or make many batches of one. It is called as a
// StageOutput is. Add and Finish return false as soon as `next` does.
class Operator {
 public:
  virtual ~Operator() = default;

  virtual void Start(const TaskInput& task) = 0;
  virtual bool Add(ColumnBatch& batch, const TakeBatch& next) = 0;
  virtual bool Finish(const TakeBatch& next) = 0;
};

// A stage that turns blocks into blocks, with no elements in between.
using BlockStage = std::function<void(const TaskInput& task, BlockSink& out)>;

}  // namespace quern
