// Decides whether a callback can be compiled.
#include <fmt/ranges.h>

#include <algorithm>

#include "optimize/routine_reader.h"

namespace quern::optimize {

void FindRoutine(Rewrite& rewrite, size_t slot, CallbackFacts& facts) try {
  const Slot& use = rewrite.flow.slots()[slot];
  const Plan& plan = rewrite.flow.plan();
  const bool per_user = std::ranges::any_of(plan.steps, [slot](const Step& step) {
    return step.kind == Step::Kind::kGroupByUser &&
           std::ranges::any_of(step.reducers, [slot](const Reducer& reducer) {
             return reducer.kind == Reducer::Kind::kCustom && reducer.callback == slot;
           });
  });
  const bool fits = use.use == Slot::Use::kReducer
                        ? per_user
                        : use.use < Slot::Use::kReducer && facts.pure && !facts.only_tests;
  if (!fits || !plan.source.stored() || !Edits::CanAttach(*use.function)) return;
  if (!use.activity().pure()) {
    facts.routine_obstacle = "it " + use.activity().impurity;
    return;
  }
  RoutineReader reader(rewrite, *use.function);
  Routine routine = per_user ? reader.ReadReducer() : reader.ReadAccessor(use.use);
  const std::string outer = fmt::format("() => [{}]", fmt::join(reader.outer(), ", "));
  if (reader.outer_is_global()) {
    routine.outer = outer;
  } else {
    rewrite.edits.Attach(*use.function, plan.callbacks.size() + slot, outer);
  }
  facts.routine = std::make_shared<Routine>(std::move(routine));
} catch (const RoutineReader::Unfit& unfit) {
  facts.routine_obstacle = "it needs JavaScript for " + Mention(*unfit.node);
}

}  // namespace quern::optimize
