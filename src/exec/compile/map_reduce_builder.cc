// The part of ProgramBuilder that compiles mapReduce.

#include <algorithm>

#include "exec/compile/program_builder.h"
#include "exec/compile/reduction_builder.h"
#include "exec/stages/combiner.h"
#include "exec/stages/pair_shuffle.h"

namespace quern {

using Elements = PipelineBuilder::Elements;

void ProgramBuilder::AddMapReduce(const Step& step) {
  const auto builtin = [](const Reducer& reducer) {
    return reducer.kind != Reducer::Kind::kCustom;
  };
  Shape key = AddScriptOperator(step);
  if (step.combiner && builtin(*step.combiner)) {
    const std::shared_ptr<Shuffle> groups = GroupPairs(*step.combiner, key);
    AddOperator(MakeCombiner(groups), groups->shape());
    key = SplitPairs();
  } else if (step.combiner) {
    Explain(fmt::format("combiner: JavaScript (line {})",
                        plan_.callbacks[step.combiner->callback].line));
  }

  const bool native = std::ranges::any_of(step.reducers, builtin);
  if (!native || step.sorts_values) {
    std::vector<ValueRequest> requests;
    if (step.sorts_values) requests.push_back({step.keys[0], Role::kValue, "sort"});
    const auto order = pipeline().Bind(requests, Elements::kShared, Usage::Whole());
    const auto pairs =
        std::make_shared<PairShuffle>(context_, key, pipeline().shape(),
                                      order.empty() ? std::nullopt : std::optional(order[0][0]));
    EndStage(pairs);
    if (native || step.reducers.empty()) {
      StartStage("merge", pairs);
      if (native) key = SplitPairs();
    } else {
      StartStage("merge, reduce", MakePairReducer(context_, pairs, step.script_operator + 1));
      Explain(fmt::format("reducer: JavaScript (line {})",
                          plan_.callbacks[step.reducers[0].callback].line));
    }
  }
  if (native) AddShuffle(GroupPairs(step.reducers[0], key));
  AssignPartitions(step);
}

std::shared_ptr<Shuffle> ProgramBuilder::GroupPairs(const Reducer& reducer, const Shape& key) {
  const Step step{.kind = Step::Kind::kGroupBy, .reducers = {reducer}};
  const Usage whole = Usage::Whole();
  Reduction reduction =
      BuildReduction(context_, analysis(), {step, whole, whole}, pipeline(), program_.explanation);
  reduction.keys = {{key}};
  reduction.plain_key = true;
  return MakeGroupShuffle(context_, std::move(reduction), /*keyed=*/true);
}

Shape ProgramBuilder::SplitPairs() {
  const Shape pair = pipeline().shape();
  pipeline().Add([](ColumnBatch& /*batch*/) {}, pair.children[1]);
  return pair.children[0];
}

// The column stays beside the elements through filters and maps, and through nothing else.
void ProgramBuilder::AssignPartitions(const Step& step) {
  const bool lasts =
      std::ranges::all_of(std::span(plan_.steps).subspan(step_ + 1), [](const Step& later) {
        return later.kind == Step::Kind::kFilter || later.kind == Step::Kind::kMap;
      });
  if (!options_.partitioned || !lasts) return;
  program_.partitions = static_cast<uint32_t>(step.count);
  partition_column_ = pipeline()
                          .Bind({{step.partition, Role::kNumber, "partition"}}, Elements::kUsed,
                                Usage::Whole())[0][0]
                          .column;
}

}  // namespace quern
