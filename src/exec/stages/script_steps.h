// The sources and steps that a ScriptOperator does the work of.
#pragma once

#include <memory>

#include "exec/context.h"
#include "exec/stage.h"

namespace quern {

// flatMap, mapBatch, or the map of mapReduce.
class ScriptStep : public Operator {
 public:
  // `input` is a column of values in V8.
  ScriptStep(Context& context, uint32_t script_operator, const Shape& input);

  const Shape& elements() const { return elements_; }
  const Shape& keys() const { return keys_; }

  void Start(const TaskInput& task) override;
  bool Add(ColumnBatch& batch, const TakeBatch& next) override;
  bool Finish(const TakeBatch& next) override;

  // For an operator that fetches its own input. Returns the number of elements that it yields.
  uint64_t Run(uint32_t task, uint64_t room, ScriptOperator::MoreRuns more, const TakeBatch& take);

 private:
  bool Drain(const TakeBatch& next);

  const TaskEnvironment& environment_;
  std::shared_ptr<ScriptOperator> operator_;
  uint32_t input_;
  Shape elements_;
  Shape keys_;
};

// quern.reader and quern.from.
std::shared_ptr<SourceInput> MakeScriptSource(Context& context, const Source& source);

}  // namespace quern
