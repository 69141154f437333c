#pragma once

#include "exec/compile/explanation.h"
#include "exec/compile/pipeline_builder.h"
#include "exec/stages/reduction.h"

namespace quern {

// Binds the keys and reducers of `plan.steps[index]` to the end of a pipeline. `records` says that
// the pipeline's input is the source's records.
Reduction BuildReduction(Context& context, const Plan& plan, const Analysis& analysis, size_t index,
                         bool records, PipelineBuilder& pipeline, Explanation& explanation);

// Whether the order of the elements that leave `plan.steps[index]` can show in the result.
bool OrderMatters(const Plan& plan, size_t index);

}  // namespace quern
