// How the folders above this one add sources, steps and functions to the engine. The script API
// names them in the plan, with their options as plain data. See script/runtime/extension.ts.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "exec/compile/pipeline_builder.h"
#include "exec/context.h"
#include "exec/stage.h"
#include "plan/plan.h"
#include "plan/usage.h"

namespace quern {

// What a step sees of the program that it is being compiled into. A stage is open when the step
// starts. The step leaves one open, unless it is the last and its last stage writes the result.
class StageBuilder {
 public:
  virtual ~StageBuilder() = default;

  // Of the open stage. Bind the step's accessors here, with usage(), before anything else.
  virtual PipelineBuilder& pipeline() = 0;
  // What is observed of the elements that enter the step, and of those that leave it.
  virtual const Usage& usage() const = 0;
  virtual const Usage& output_usage() const = 0;
  // The source's records. Their columns stay in a batch through filters.
  virtual const Shape& source_shape() const = 0;
  virtual bool last_step() const = 0;

  // Adds a line to --explain, under the latest stage.
  virtual void Explain(std::string line) = 0;

  // Adds to the open stage, which gets a new pipeline() over `output`. Requires a Bind just before.
  virtual void AddOperator(std::shared_ptr<Operator> added, const Shape& output) = 0;
  // Closes the open stage. Requires a Bind after the last filter or map.
  virtual void EndStage(std::shared_ptr<StageOutput> output) = 0;
  // These two require that none is open. The labels are for progress, --stats and --explain.
  virtual void AddBlockStage(const std::string& label, BlockStage stage) = 0;
  virtual void StartStage(const std::string& label, std::shared_ptr<StageInput> input) = 0;
};

struct Extensions {
  // `usage` is what the query observes of a record.
  using MakeSource = std::function<std::shared_ptr<SourceInput>(
      Context& context, const Value& options, const Usage& usage)>;
  using BuildStep = std::function<void(Context& context, const Step& step, StageBuilder& builder)>;
  // What native.call(name, argument) runs. Its errors are thrown inside the script.
  using Function = std::function<Value(const TaskEnvironment& environment, const Value& argument)>;

  std::map<std::string, MakeSource> sources;
  std::map<std::string, BuildStep> steps;
  std::map<std::string, Function> functions;
};

}  // namespace quern
