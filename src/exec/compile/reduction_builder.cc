#include "exec/compile/reduction_builder.h"

#include <algorithm>

#include "base/text.h"
#include "exec/expressions/skipped_text.h"
#include "exec/routines/compiled_routine.h"

namespace quern {
namespace {

using Kind = Reducer::Kind;

bool UsesElements(const Reducer& reducer) { return reducer.kind >= Kind::kAny; }
bool IsFunction(const Reducer& reducer) { return reducer.kind >= Kind::kObjectMerge; }

bool IsMultiple(const Accessor& accessor) {
  return accessor.kind == Accessor::Kind::kMultipleKeys ||
         std::ranges::any_of(accessor.inputs, IsMultiple);
}

std::vector<ValueRequest> RequestsOf(const Reducer& reducer) {
  if (reducer.kind <= Kind::kNull || reducer.kind == Kind::kAny || IsFunction(reducer)) return {};
  if (reducer.kind == Kind::kUnique || reducer.kind == Kind::kCollect) {
    return {{reducer.input, Role::kValue, "value"}};
  }
  if (reducer.kind < Kind::kTop) return {{reducer.input, Role::kNumber, "value"}};
  std::vector<ValueRequest> requests = {{{.path = {"value"}}, Role::kNumber, "value"}};
  for (size_t part = 0; part < reducer.limits.parts.size(); ++part) {
    requests.push_back({{.path = {"key", std::to_string(part)}}, Role::kValue, "key"});
  }
  return requests;
}

// What `usage` observes of one member.
Usage MemberUsage(const Usage& usage, const std::string& name) {
  if (usage.whole || usage.computed_members || ParseIndex(name).value_or(0) >= usage.whole_from) {
    return Usage::Whole();
  }
  const auto member = usage.members.find(name);
  return member == usage.members.end() ? Usage() : member->second;
}

class ReductionBuilder {
 public:
  ReductionBuilder(Context& context, const Analysis& analysis, const ReductionStep& step)
      : context_(context), analysis_(analysis), place_(step), step_(step.step) {}

  Reduction Build(PipelineBuilder& pipeline, Explanation& explanation) const {
    std::vector<ValueRequest> requests;
    for (const Accessor& key : step_.keys) requests.push_back({key, Role::kKey, "key"});
    for (const Reducer& reducer : step_.reducers) {
      std::ranges::move(RequestsOf(reducer), std::back_inserter(requests));
    }
    const auto columns = pipeline.Bind(requests, ElementUse(), place_.usage);

    Reduction reduction{.reducer_list = step_.reducer_list};
    auto next = columns.begin();
    for (const Accessor& key : step_.keys) {
      for (const Shape& column : *next++) reduction.keys.push_back({column, IsMultiple(key)});
    }
    for (const Reducer& reducer : step_.reducers) {
      const std::vector<ValueRequest> own = RequestsOf(reducer);
      std::vector<Shape> inputs(own.size());
      for (Shape& input : inputs) input = next++->front();
      if (reducer.kind < Kind::kTop && !own.empty() && own[0].role == Role::kNumber) {
        pipeline.Watch(
            NoteSkippedText(context_, ReducerName(reducer.kind), own[0].accessor, inputs[0]));
      }
      const bool on_columns =
          reducer.kind == Kind::kCustom && place_.records && pipeline.untouched();
      const bool twin = on_columns && analysis_.callbacks[reducer.callback].has_twin;
      std::string obstacle;
      if (auto compiled =
              on_columns ? Compiled(reducer, pipeline.shape(), reduction.reducers.size(), obstacle)
                         : nullptr) {
        explanation.NoteReducer(reducer, /*twin=*/true, /*merging=*/false);
        explanation.Remark("compiled");
        reduction.reducers.push_back({std::move(compiled)});
        continue;
      }
      explanation.NoteReducer(reducer, twin, step_.kind != Step::Kind::kGroupByUser);
      if (twin && !obstacle.empty()) explanation.Remark("not compiled, since " + obstacle);
      reduction.reducers.push_back(IsFunction(reducer)
                                       ? Function(reducer, pipeline.shape(), twin)
                                       : Reduction::Entry{Builtin(reducer, inputs, pipeline.shape(),
                                                                  reduction.reducers.size())});
    }
    return reduction;
  }

 private:
  PipelineBuilder::Elements ElementUse() const {
    const auto users = std::ranges::count_if(step_.reducers, UsesElements);
    if (users == 0) return PipelineBuilder::Elements::kUnused;
    const bool changed = std::ranges::any_of(step_.reducers, [&](const Reducer& reducer) {
      return reducer.kind == Kind::kCustom && !analysis_.callbacks[reducer.callback].read_only;
    });
    // An element that is in several groups, or goes to several reducers, is one object.
    // With multiple keys it can be in one group twice, which even a reader can tell.
    const bool repeats = std::ranges::any_of(step_.keys, IsMultiple) &&
                         std::ranges::count(step_.reducers, Kind::kCustom, &Reducer::kind) > 0;
    const bool shared = users > 1 || std::ranges::any_of(step_.keys, IsMultiple);
    const bool shows = changed || !place_.may_copy;
    return repeats || (shared && shows) ? PipelineBuilder::Elements::kShared
                                        : PipelineBuilder::Elements::kUsed;
  }

  // What is observed of the value of the reducer at `position`.
  Usage ValueUsage(size_t position) const {
    Usage usage = place_.output_usage;
    if (step_.kind != Step::Kind::kReduce) usage = MemberUsage(usage, "value");
    return step_.reducer_list ? MemberUsage(usage, std::to_string(position)) : usage;
  }

  std::unique_ptr<Aggregate> Builtin(const Reducer& reducer, const std::vector<Shape>& inputs,
                                     const Shape& elements, size_t position) const {
    const uint32_t input = inputs.empty() ? 0 : inputs[0].column;
    const auto project = [&](const Usage& usage) {
      return context_.projector().Project(elements, usage);
    };
    switch (reducer.kind) {
      case Kind::kPercentile:
      case Kind::kPercentiles:
        return MakePercentiles(context_, reducer, input);
      case Kind::kUnique:
        return MakeUnique(context_, inputs[0]);
      case Kind::kCollect:
        return MakeCollect(context_, inputs[0]);
      case Kind::kAny:
      case Kind::kMinBy:
      case Kind::kMaxBy:
        return MakePick(context_, reducer.kind, input, project(ValueUsage(position)));
      case Kind::kTop:
        return MakeTop(context_, reducer.limits.total, input, project(place_.usage));
      case Kind::kGroupLimits:
        return MakeGroupLimits(context_, reducer.limits, input,
                               Shape::List(Shape::Kind::kArray, {inputs.begin() + 1, inputs.end()}),
                               project(place_.usage));
      default:
        return MakeNumeric(context_, reducer.kind, input);
    }
  }

  std::unique_ptr<Aggregate> Compiled(const Reducer& reducer, const Shape& elements,
                                      size_t position, std::string& obstacle) const {
    auto routine = CompiledRoutine::Compile(context_, analysis_.callbacks[reducer.callback],
                                            elements, ValueUsage(position), obstacle);
    return routine ? MakePerUser(std::move(routine)) : nullptr;
  }

  Reduction::Entry Function(const Reducer& reducer, const Shape& elements, bool twin) const {
    const CallbackFacts& facts = analysis_.callbacks[reducer.callback];
    const RangeLoopSpec call{.input = context_.projector().Project(elements, facts.input),
                             .callback = reducer.callback,
                             .use_twin = twin,
                             .reads_previous = facts.reads_previous};
    const Shape result = context_.NewColumn(kScript);
    if (reducer.kind == Kind::kObjectMerge) return {MakeObjectMerge(context_, call, result)};
    if (step_.kind == Step::Kind::kGroupByUser) return {MakePerUser(context_, call, result)};
    if (!facts.reads_previous) return {MakeWholeGroup(context_, call, result)};
    const auto probe = context_.engine().MakeProbe(reducer.callback, facts.read_only);
    return {MakeMerging(context_, call, result, probe), MakeWholeGroup(context_, call, result),
            probe, reducer.callback};
  }

  Context& context_;
  const Analysis& analysis_;
  const ReductionStep& place_;
  const Step& step_;
};

}  // namespace

Reduction BuildReduction(Context& context, const Analysis& analysis, const ReductionStep& step,
                         PipelineBuilder& pipeline, Explanation& explanation) {
  return ReductionBuilder(context, analysis, step).Build(pipeline, explanation);
}

bool OrderMatters(const Plan& plan, size_t index) {
  for (const Step& step : std::span(plan.steps).subspan(index + 1)) {
    if (step.kind == Step::Kind::kReduce || step.kind == Step::Kind::kGroupBy) {
      return std::ranges::any_of(
          step.reducers, [](const Reducer& reducer) { return reducer.kind >= Kind::kCollect; });
    }
    if (step.kind > Step::Kind::kFlatten) break;
  }
  return true;
}

}  // namespace quern
