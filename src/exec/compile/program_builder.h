#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "exec/extension.h"
#include "exec/program.h"
#include "plan/analysis.h"

namespace quern {

struct ProgramOptions {
  // Stages from this one on are compiled as if nothing had been proved. They still read the blocks
  // that the optimised stages before them wrote.
  uint32_t first_literal_stage = UINT32_MAX;
  // Whether the result goes to a file for each partition.
  bool partitioned = false;
  std::optional<std::string> user;  // The only one whose records are read.
};

// Compiles a plan, step by step. The arguments outlive the program.
class ProgramBuilder : public StageBuilder {
 public:
  ProgramBuilder(Context& context, const Plan& plan, const Analysis& analysis,
                 const ProgramOptions& options);

  Program Build(const Extensions& extensions) &&;

  PipelineBuilder& pipeline() override { return pipeline_.value(); }
  const Usage& usage() const override { return analysis().usage[step_]; }
  const Usage& output_usage() const override { return analysis().usage[step_ + 1]; }
  const Shape& source_shape() const override { return source_shape_; }
  bool last_step() const override { return step_ + 1 == plan_.steps.size(); }
  void Explain(std::string line) override { program_.explanation.AddLine(std::move(line)); }
  void AddOperator(std::shared_ptr<Operator> added, const Shape& output) override;
  void EndStage(std::shared_ptr<StageOutput> output) override;
  void AddBlockStage(const std::string& label, BlockStage stage) override;
  void StartStage(const std::string& label, std::shared_ptr<StageInput> input) override;

 private:
  // That of the latest stage.
  const Analysis& analysis() const {
    return program_.stages.size() > options_.first_literal_stage ? literal_ : proved_;
  }
  std::shared_ptr<SourceInput> MakeSource(const Extensions& extensions);
  void AddStep(const Step& step, const Extensions& extensions);
  void AddSort(const Step& step);
  void AddLimit(const Step& step);
  void AddShuffle(const std::shared_ptr<Shuffle>& shuffle);
  // Returns the column of the keys that it emits, if it does.
  Shape AddScriptOperator(const Step& step);

  // These are in map_reduce_builder.cc. The elements are values, and `key` is a column beside them.
  void AddMapReduce(const Step& step);
  std::shared_ptr<Shuffle> GroupPairs(const Reducer& reducer, const Shape& key);
  // Makes {key, value} elements such pairs.
  Shape SplitPairs();
  void AssignPartitions(const Step& step);

  Context& context_;
  const Plan& plan_;
  const Analysis& proved_;
  const Analysis literal_;
  const ProgramOptions options_;
  Program program_;
  Pushdown pushdown_;
  Shape source_shape_;
  size_t step_ = 0;
  std::optional<PipelineBuilder> pipeline_;  // Set while a stage is open.
  std::optional<uint32_t> partition_column_;
};

}  // namespace quern
