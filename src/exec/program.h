#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "exec/block.h"
#include "exec/compile/explanation.h"
#include "exec/context.h"
#include "exec/stages/json_lines.h"
#include "exec/stages/shuffle.h"
#include "exec/stages/source.h"
#include "plan/analysis.h"
#include "plan/plan.h"

namespace quern {

struct ProgramOptions {
  ScanSizes scan;
  uint64_t page_rows = 1 << 16;
  // Stages from this one on are compiled as if nothing had been proved. They still read the blocks
  // that the optimised stages before them wrote.
  uint32_t first_literal_stage = UINT32_MAX;
};

struct TaskInput {
  uint32_t stage = 0;
  uint32_t split = 0;             // For stage 0.
  std::span<const Block> blocks;  // For the others.
  KeyRange range;
  Verdicts verdicts;
};

struct TaskOutput {
  std::vector<Block> blocks;
  uint64_t rows_in = 0;
};

// A plan compiled into stages, for one worker. Tasks run one at a time, in any order, and none
// leaves anything behind that changes another's output.
class Program {
 public:
  // All three outlive the program.
  Program(Context& context, const Plan& plan, const Analysis& analysis,
          const ProgramOptions& options);

  size_t stage_count() const { return stages_.size(); }
  const std::vector<Split>& splits() const { return source_.splits(); }
  bool NeedsProbe(size_t stage) const;
  const Explanation& explanation() const { return explanation_; }

  TaskOutput Run(const TaskInput& task);
  // The task's verdicts with those of its stage added, or nothing if another task must be tried.
  std::optional<Verdicts> Probe(const TaskInput& task);

 private:
  struct Stage {
    std::vector<Transform> transforms;
    std::unique_ptr<Shuffle> shuffle;  // Null in the last stage.
  };

  void Compile(Context& context, const Plan& plan, const Analysis& proved);
  // Passes on the batches that reach the end of the stage, until `take` returns false.
  uint64_t Feed(const TaskInput& task, const std::function<bool(ColumnBatch&)>& take);

  ProgramOptions options_;
  Analysis literal_;
  Explanation explanation_;
  SourceReader source_;
  std::vector<Stage> stages_;
  JsonLinesWriter write_result_;
};

}  // namespace quern
