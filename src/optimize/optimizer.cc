#include "optimize/optimizer.h"

namespace quern {

Analysis Optimize(std::string_view /*script*/, const Plan& plan, OptimizeLevel /*level*/) {
  Analysis analysis;
  analysis.callbacks.resize(plan.callbacks.size());
  analysis.usage.assign(plan.steps.size() + 1, Usage::Whole());
  return analysis;
}

}  // namespace quern
