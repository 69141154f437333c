#include "exec/program.h"

#include <algorithm>

#include "exec/compile/pipeline_builder.h"
#include "exec/compile/reduction_builder.h"
#include "exec/stages/sort_shuffle.h"

namespace quern {
namespace {

// A probe reads on until it has enough items, and groups of several items, or else the most.
constexpr uint64_t kProbeItems = 1024;
constexpr uint64_t kProbeItemsPerGroup = 4;
constexpr uint64_t kMaxProbeItems = 1 << 15;
constexpr size_t kResultBlockBytes = 1 << 20;

Analysis Unproved(const Analysis& analysis) {
  Analysis literal{.usage = std::vector(analysis.usage.size(), Usage::Whole())};
  for (const CallbackFacts& facts : analysis.callbacks) {
    literal.callbacks.emplace_back().reads_previous = facts.reads_previous;
  }
  return literal;
}

bool GroupsByUser(const Plan& plan) {
  return std::ranges::count(plan.steps, Step::Kind::kGroupByUser, &Step::kind) > 0;
}

}  // namespace

Program::Program(Context& context, const Plan& plan, const Analysis& analysis,
                 const ProgramOptions& options)
    : options_(options),
      literal_(Unproved(analysis)),
      explanation_(plan, analysis),
      source_(context, plan.source,
              (options.first_literal_stage == 0 ? literal_ : analysis).usage[0], GroupsByUser(plan),
              options.scan) {
  Compile(context, plan, analysis);
}

void Program::Compile(Context& context, const Plan& plan, const Analysis& proved) {
  const Analysis* analysis = nullptr;
  std::unique_ptr<PipelineBuilder> pipeline;
  const auto start_stage = [&](const Shape& input) {
    analysis = stages_.size() >= options_.first_literal_stage ? &literal_ : &proved;
    explanation_.StartStage();
    pipeline = std::make_unique<PipelineBuilder>(context, *analysis, explanation_, input);
  };
  start_stage(source_.shape());
  explanation_.NoteSource(plan.source, splits().size(), GroupsByUser(plan));

  for (size_t i = 0; i < plan.steps.size(); ++i) {
    const Step& step = plan.steps[i];
    const auto reduction = [&] {
      return BuildReduction(context, plan, *analysis, i, stages_.empty(), *pipeline, explanation_);
    };
    explanation_.AddStep(StepName(step.kind));
    std::unique_ptr<Shuffle> shuffle;
    if (step.kind == Step::Kind::kFilter) {
      pipeline->AddFilter(step, analysis->usage[i]);
    } else if (step.kind == Step::Kind::kMap) {
      pipeline->AddMap(step, analysis->usage[i]);
    } else if (step.kind == Step::Kind::kFlatten) {
      pipeline->AddFlatten(analysis->usage[i]);
    } else if (step.kind == Step::Kind::kGroupByUser) {
      Shape rows;
      Transform grouper = MakeUserGrouper(context, reduction(), OrderMatters(plan, i), rows);
      pipeline->Add(std::move(grouper), rows);
    } else if (step.kind == Step::Kind::kReduce || step.kind == Step::Kind::kGroupBy) {
      shuffle = MakeGroupShuffle(context, reduction(), step.kind == Step::Kind::kGroupBy);
    } else {
      const Shape key = pipeline->Bind({{step.accessor, Role::kValue, "sort"}},
                                       PipelineBuilder::Elements::kUsed, analysis->usage[i])[0][0];
      shuffle =
          MakeSortShuffle(context, key, step.kind == Step::Kind::kSortDescending,
                          context.projector().Project(pipeline->shape(), analysis->usage[i + 1]));
    }
    if (!shuffle) continue;
    stages_.push_back({pipeline->TakeTransforms(), std::move(shuffle)});
    start_stage(stages_.back().shuffle->shape());
    explanation_.AddStep("merge");
  }

  pipeline->Bind({}, PipelineBuilder::Elements::kUsed, Usage::Whole());
  explanation_.AddStep("output");
  write_result_ = MakeJsonLinesWriter(context, pipeline->shape());
  stages_.push_back({pipeline->TakeTransforms(), nullptr});
}

bool Program::NeedsProbe(size_t stage) const {
  return stages_[stage].shuffle && stages_[stage].shuffle->NeedsProbe();
}

uint64_t Program::Feed(const TaskInput& task, const std::function<bool(ColumnBatch&)>& take) {
  const auto pass = [&](ColumnBatch batch) {
    ApplyAll(stages_.at(task.stage).transforms, batch);
    return batch.size() == 0 || take(batch);
  };
  if (task.stage == 0) return source_.Read(splits().at(task.split), pass);
  Shuffle& input = *stages_.at(task.stage - 1).shuffle;
  input.Clear(task.verdicts);
  for (const Block& block : task.blocks) input.Merge(block.bytes);
  uint64_t rows = 0;
  const uint32_t chosen = options_.scan.batch_rows;
  input.Emit(task.range, chosen != 0 ? chosen : Scan().batch_rows, [&](ColumnBatch batch) {
    rows += batch.size();
    return pass(std::move(batch));
  });
  input.Clear(task.verdicts);
  return rows;
}

TaskOutput Program::Run(const TaskInput& task) {
  TaskOutput output;
  Shuffle* const shuffle = stages_.at(task.stage).shuffle.get();
  if (shuffle == nullptr) {
    output.rows_in = Feed(task, [&](ColumnBatch& batch) {
      if (output.blocks.empty() || output.blocks.back().bytes.size() >= kResultBlockBytes) {
        output.blocks.emplace_back();
      }
      write_result_(batch, output.blocks.back().bytes);
      output.blocks.back().rows += batch.size();
      return true;
    });
    return output;
  }
  shuffle->Clear(task.verdicts);
  output.rows_in = Feed(task, [&](ColumnBatch& batch) {
    shuffle->Add(batch);
    return true;
  });
  output.blocks = shuffle->Write(options_.page_rows);
  shuffle->Clear(task.verdicts);
  return output;
}

std::optional<Verdicts> Program::Probe(const TaskInput& task) {
  Shuffle& shuffle = *stages_.at(task.stage).shuffle;
  shuffle.Clear(Verdicts());
  uint64_t items = 0;
  const auto enough = [&] {
    return items >= kMaxProbeItems ||
           items >= std::max(kProbeItems, kProbeItemsPerGroup * shuffle.Entries().size());
  };
  // One split may hold too few items to show a fault, so the probe goes on to the next.
  TaskInput input = task;
  do {
    Feed(input, [&](ColumnBatch& batch) {
      items += batch.size();
      shuffle.Add(batch);
      return !enough();
    });
  } while (task.stage == 0 && ++input.split < splits().size() && !enough());
  if (items == 0) return task.stage == 0 ? std::optional(task.verdicts) : std::nullopt;
  Verdicts verdicts = task.verdicts;
  shuffle.Probe(verdicts);
  return verdicts;
}

}  // namespace quern
