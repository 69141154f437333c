#include "exec/compile/program_builder.h"

#include <algorithm>

#include "exec/compile/reduction_builder.h"
#include "exec/stages/limit.h"
#include "exec/stages/one_user.h"
#include "exec/stages/result_output.h"
#include "exec/stages/script_steps.h"
#include "exec/stages/sort_shuffle.h"
#include "exec/stages/source.h"

namespace quern {
namespace {

using Elements = PipelineBuilder::Elements;

Analysis Unproved(const Analysis& analysis) {
  Analysis literal{.usage = std::vector(analysis.usage.size(), Usage::Whole())};
  for (const CallbackFacts& facts : analysis.callbacks) {
    literal.callbacks.emplace_back().reads_previous = facts.reads_previous;
  }
  return literal;
}

}  // namespace

ProgramBuilder::ProgramBuilder(Context& context, const Plan& plan, const Analysis& analysis,
                               const ProgramOptions& options)
    : context_(context),
      plan_(plan),
      proved_(analysis),
      literal_(Unproved(analysis)),
      options_(options),
      program_{.explanation = Explanation(plan, analysis)} {}

Program ProgramBuilder::Build(const Extensions& extensions) && {
  program_.source = MakeSource(extensions);
  if (options_.user)
    program_.source = NarrowToUser(context_, plan_.source, program_.source, *options_.user);
  source_shape_ = program_.source->shape();
  StartStage(std::string(SourceName(plan_.source)), program_.source);
  Explain(program_.source->Describe());
  for (; step_ < plan_.steps.size(); ++step_) {
    const std::string_view name = StepName(plan_.steps[step_]);
    if (name != "debug") program_.explanation.AddStep(name);
    AddStep(plan_.steps[step_], extensions);
  }
  program_.explanation.AddStep("output");
  if (pipeline_) {
    pipeline().Bind({}, Elements::kUsed, Usage::Whole());
    EndStage(MakeResultOutput(context_, pipeline().shape(), partition_column_));
  }
  return std::move(program_);
}

std::shared_ptr<SourceInput> ProgramBuilder::MakeSource(const Extensions& extensions) {
  const Source& source = plan_.source;
  if (source.kind == Source::Kind::kReader) return MakeScriptSource(context_, source);
  const Analysis& analysis = options_.first_literal_stage == 0 ? literal_ : proved_;
  const Usage& usage = analysis.usage[0];
  if (source.kind == Source::Kind::kExtension) {
    return extensions.sources.at(source.name)(context_, source.options, usage);
  }
  pushdown_ = Pushdown(context_.snapshot(), plan_, analysis);
  return std::make_shared<SourceReader>(context_, source, pushdown_, usage,
                                        std::ranges::any_of(plan_.steps, &Step::by_user));
}

void ProgramBuilder::AddStep(const Step& step, const Extensions& extensions) {
  const auto reduction = [&] {
    const bool records =
        plan_.source.stored() && program_.stages.size() == 1 && program_.stages[0].segments.empty();
    return BuildReduction(
        context_, analysis(),
        {step, usage(), output_usage(), analysis().may_copy.contains(step_), records}, pipeline(),
        program_.explanation);
  };
  switch (step.kind) {
    case Step::Kind::kFilter:
      return pipeline().AddFilter(step, usage(), pushdown_.of(step_));
    case Step::Kind::kMap:
      return pipeline().AddMap(step, usage());
    case Step::Kind::kFlatten:
      return pipeline().AddFlatten(usage());
    case Step::Kind::kSortAscending:
    case Step::Kind::kSortDescending:
      return AddSort(step);
    case Step::Kind::kReduce:
    case Step::Kind::kGroupBy:
      return AddShuffle(MakeGroupShuffle(context_, reduction(), step.kind == Step::Kind::kGroupBy));
    case Step::Kind::kGroupByUser: {
      Shape rows;
      Transform grouper = MakeUserGrouper(context_, reduction(), OrderMatters(plan_, step_), rows);
      return pipeline().Add(std::move(grouper), rows);
    }
    case Step::Kind::kFlatMap:
    case Step::Kind::kMapBatch:
      AddScriptOperator(step);
      return;
    case Step::Kind::kLimit:
      return AddLimit(step);
    case Step::Kind::kMapReduce:
      return AddMapReduce(step);
    case Step::Kind::kExtension:
      return extensions.steps.at(step.name)(context_, step, *this);
  }
}

void ProgramBuilder::AddSort(const Step& step) {
  const Shape key =
      pipeline().Bind({{step.accessor, Role::kValue, "sort"}}, Elements::kUsed, usage())[0][0];
  if (last_step()) pipeline().PrintEarly();
  const bool limited = !last_step() && plan_.steps[step_ + 1].kind == Step::Kind::kLimit;
  AddShuffle(
      MakeSortShuffle(context_, key, step.kind == Step::Kind::kSortDescending,
                      context_.projector().Project(pipeline().shape(), output_usage()),
                      limited ? static_cast<uint64_t>(plan_.steps[step_ + 1].count) : UINT64_MAX));
}

void ProgramBuilder::AddLimit(const Step& step) {
  pipeline().Bind({}, Elements::kUsed, usage());
  const auto count = static_cast<uint64_t>(step.count);
  program_.stages.back().wanted_rows = count;
  if (last_step()) {
    EndStage(LimitOutput(MakeResultOutput(context_, pipeline().shape(), std::nullopt), count));
    return AddBlockStage("merge", FirstLines(count));
  }
  const auto limit = std::make_shared<Limit>(
      context_, context_.projector().Project(pipeline().shape(), usage()), count);
  EndStage(limit);
  StartStage("merge", limit);
}

Shape ProgramBuilder::AddScriptOperator(const Step& step) {
  pipeline().Bind({}, Elements::kShared, usage());
  program_.explanation.Note(StepName(step), step.accessor, usage().whole ? "whole" : "projected",
                            usage());
  const auto added =
      std::make_shared<ScriptStep>(context_, step.script_operator, pipeline().shape());
  AddOperator(added, added->elements());
  return added->keys();
}

void ProgramBuilder::AddShuffle(const std::shared_ptr<Shuffle>& shuffle) {
  if (shuffle->NeedsProbe()) program_.stages.back().probed = shuffle.get();
  EndStage(shuffle);
  StartStage("merge", shuffle);
}

void ProgramBuilder::AddOperator(std::shared_ptr<Operator> added, const Shape& output) {
  program_.stages.back().segments.push_back({pipeline().TakeTransforms(), std::move(added)});
  pipeline_.emplace(context_, analysis(), program_.explanation, output);
}

void ProgramBuilder::EndStage(std::shared_ptr<StageOutput> output) {
  program_.stages.back().segments.push_back({pipeline().TakeTransforms()});
  program_.stages.back().output = std::move(output);
  pipeline_.reset();
}

void ProgramBuilder::AddBlockStage(const std::string& label, BlockStage stage) {
  Check(!pipeline_, "a stage ends before the next starts");
  program_.stages.push_back({.run = std::move(stage)});
  program_.explanation.StartStage();
  program_.explanation.AddStep(label);
}

void ProgramBuilder::StartStage(const std::string& label, std::shared_ptr<StageInput> input) {
  AddBlockStage(label, nullptr);
  pipeline_.emplace(context_, analysis(), program_.explanation, input->shape());
  program_.stages.back().input = std::move(input);
}

}  // namespace quern
