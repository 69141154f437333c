#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "exec/compile/explanation.h"
#include "exec/context.h"
#include "exec/stage.h"
#include "exec/stages/shuffle.h"

namespace quern {

// A plan compiled into stages, for one worker. Tasks run one at a time, in any order, and none
// leaves anything behind that changes another's output.
struct Program {
  struct Segment {
    std::vector<Transform> transforms;
    std::shared_ptr<Operator> last;  // Null in a stage's last segment.
  };
  // Either `run` is set, or the three before it.
  struct Stage {
    std::shared_ptr<StageInput> input;
    std::vector<Segment> segments;
    std::shared_ptr<StageOutput> output;
    BlockStage run;
    Shuffle* probed = nullptr;            // The output, if its reducers need a verdict.
    std::optional<uint64_t> wanted_rows;  // Tasks beyond those that write this many are of no use.
  };

  // Returns the number of rows read.
  uint64_t Run(const TaskInput& task, BlockSink& out) const;
  // The task's verdicts with those of its stage added, or nothing if another task must be tried.
  std::optional<Verdicts> Probe(const TaskInput& task) const;

  Explanation explanation;
  std::shared_ptr<SourceInput> source;
  std::vector<Stage> stages;
  uint32_t partitions = 1;  // Of the result.
};

}  // namespace quern
