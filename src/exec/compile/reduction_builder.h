#pragma once

#include "exec/compile/explanation.h"
#include "exec/compile/pipeline_builder.h"
#include "exec/stages/reduction.h"

namespace quern {

// A reduce, groupBy or groupByUser, and what is known of its place in the plan.
struct ReductionStep {
  const Step& step;
  const Usage& usage;
  const Usage& output_usage;
  bool may_copy = false;  // See Analysis::may_copy.
  bool records = false;   // Whether the pipeline starts with the store's records.
};

// Binds the step's keys and reducers to the pipeline.
Reduction BuildReduction(Context& context, const Analysis& analysis, const ReductionStep& step,
                         PipelineBuilder& pipeline, Explanation& explanation);

// Whether the order of the elements that leave `plan.steps[index]` can show in the result.
bool OrderMatters(const Plan& plan, size_t index);

}  // namespace quern
