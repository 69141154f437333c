#include "exec/compile/pipeline_builder.h"

#include <algorithm>

#include "exec/compile/tabulated_callback.h"
#include "exec/expressions/column_tests.h"
#include "exec/expressions/mappers.h"
#include "exec/expressions/paths.h"
#include "exec/expressions/predicates.h"
#include "exec/routines/compiled_routine.h"
#include "exec/stages/json_lines.h"
#include "store/indexes.h"

namespace quern {
namespace {

// The path or callback under any mappers.
const Accessor& Base(const Accessor& accessor) {
  return accessor.inputs.empty() ? accessor : Base(accessor.inputs[0]);
}

int HoldsFor(Role role) {
  if (role == Role::kTruth) return kBooleans;
  return role == Role::kNumber ? kNumbers | kStrings | kVaried : kAnything;
}

}  // namespace

const ElementFacts* PipelineBuilder::FactsOf(const Accessor& accessor) const {
  const Accessor& base = Base(accessor);
  return base.kind == Accessor::Kind::kCallback ? &analysis_.callbacks[base.callback] : nullptr;
}

bool PipelineBuilder::ReadOnly(const Accessor& accessor) const {
  const ElementFacts* facts = FactsOf(accessor);
  return facts == nullptr || facts->read_only;
}

Usage PipelineBuilder::UsageOf(const Accessor& accessor) const {
  if (const ElementFacts* facts = FactsOf(accessor)) return facts->input;
  Usage usage;
  for (const Path& path : PathReadings(Base(accessor).path)) {
    usage.Add(Usage::At(path, Usage::Whole()));
  }
  return usage;
}

void PipelineBuilder::Defer(const Step& step, const Usage& usage) {
  if (waiting_.empty()) waiting_usage_ = usage;
  waiting_.push_back(step);
}

void PipelineBuilder::AddFilter(const Step& step, const Usage& usage, Pushed pushed) {
  if (pushed != Pushed::kNothing) {
    explanation_.Note(pushed == Pushed::kAll ? "filter" : "guard", step.accessor, "in the scan");
    if (pushed == Pushed::kAll) return;
  }
  const ElementFacts* facts = FactsOf(step.accessor);
  if (facts != nullptr && waiting_.empty()) {
    if (auto test = TabulateCallback(context_, shape_, {step.accessor, Role::kTruth}, *facts)) {
      explanation_.Note("filter", step.accessor, "tabulated", facts->input);
      transforms_.push_back(KeepWhere(std::move(*test)));
      return;
    }
    if (const auto& guard = analysis_.callbacks[step.accessor.callback].guard) {
      if (auto test = TabulateCallback(context_, shape_,
                                       {step.accessor, Role::kTruth, /*guard=*/true}, *guard)) {
        explanation_.Note("guard", step.accessor, "tabulated", guard->input);
        transforms_.push_back(KeepWhere(std::move(*test)));
      }
    }
    if (const std::optional<Shape> test = Compiled(step.accessor, Usage(), transforms_)) {
      explanation_.Note("filter", step.accessor, "compiled", facts->input);
      transforms_.push_back(
          KeepWhere([id = test->column](ColumnBatch& batch) { return batch.Column(id); }));
      return;
    }
  }
  Defer(step, usage);
}

void PipelineBuilder::AddFlatten(const Usage& usage) {
  Bind({}, Elements::kShared, usage);
  const Shape output = context_.NewColumn(kScript);
  Add(
      [&engine = context_.engine(), from = shape_.column, to = output.column](ColumnBatch& batch) {
        Vector items = engine.Flatten(batch.Column(from));
        batch = ColumnBatch(items.size());
        batch.Set(to, std::move(items));
      },
      output);
}

void PipelineBuilder::Add(Transform transform, Shape output) {
  transforms_.push_back(std::move(transform));
  shape_ = std::move(output);
  untouched_ = false;
}

void PipelineBuilder::PrintEarly() {
  if (std::optional<Expression> print = PrintWholeRecords(context_, shape_)) {
    shape_ = Compute(std::move(*print), kPrinted, transforms_);
    untouched_ = false;
  }
}

std::optional<Shape> PipelineBuilder::Compiled(const Accessor& accessor, const Usage& result,
                                               std::vector<Transform>& after) {
  std::string obstacle;
  const auto routine = CompiledRoutine::Compile(context_, analysis_.callbacks[accessor.callback],
                                                shape_, result, obstacle);
  if (!routine) return {};
  after.emplace_back(
      [routine](ColumnBatch& batch) { routine->Run(batch, Sequence(batch.size() + 1), batch); });
  return routine->shape();
}

Shape PipelineBuilder::Compute(Expression expression, int holds, std::vector<Transform>& after,
                               const Dictionary* dictionary) {
  Shape column = context_.NewColumn(holds, dictionary);
  after.emplace_back([expression = std::move(expression), id = column.column](ColumnBatch& batch) {
    batch.Set(id, expression(batch));
  });
  return column;
}

std::optional<Shape> PipelineBuilder::Outside(const ElementLoopSpec::Output& output,
                                              std::string_view label,
                                              std::vector<Transform>& after) {
  if (const ElementFacts* facts = FactsOf(output.accessor)) {
    std::optional<Expression> table = TabulateCallback(context_, shape_, output, *facts);
    if (!table) {
      std::optional<Shape> column = Compiled(output.accessor, Usage(), after);
      if (column) explanation_.Note(label, output.accessor, "compiled", facts->input);
      return column;
    }
    explanation_.Note(label, output.accessor, "tabulated", facts->input);
    return Compute(std::move(*table), HoldsFor(output.role), after);
  }
  const Path& path = output.accessor.path;
  std::optional<Shape> part = FindPart(context_, shape_, path);
  if (!part || !part->is(Shape::Kind::kColumn) || part->NeedsScript()) {
    std::optional<Expression> expression = PathExpression(context_, shape_, path);
    if (!expression) return {};
    part = Compute(std::move(*expression), kAnything, after,
                   KeyPartDictionary(context_, shape_, path));
  }
  explanation_.Note(label, output.accessor, "native");
  return part;
}

Shape PipelineBuilder::Inside(const ElementLoopSpec::Output& output, Loop& loop) {
  Shape column = context_.NewColumn(HoldsFor(output.role) | kVaried);
  loop.spec.outputs.push_back(output);
  loop.columns.push_back(column.column);
  loop.usage.Add(UsageOf(output.accessor));
  return column;
}

std::optional<std::vector<Shape>> PipelineBuilder::KeyParts(const Accessor& accessor,
                                                            std::vector<Transform>& after) {
  const bool sliced = accessor.kind == Accessor::Kind::kSlice;
  const Accessor& inner = sliced ? accessor.inputs[0] : accessor;
  if (inner.kind != Accessor::Kind::kPath) return {};
  const std::optional<Shape> key = FindPart(context_, shape_, inner.path);
  if (!key || !key->is(Shape::Kind::kKey)) return {};
  const auto size = static_cast<double>(key->children.size());
  const double start = sliced ? accessor.numbers[0] : 0;
  const double limit = sliced ? std::min(accessor.numbers[1], size) : size;
  if (start < 0 || start >= limit) return {};
  std::vector<Shape> parts;
  for (auto i = static_cast<size_t>(start); static_cast<double>(i) < limit; ++i) {
    const Shape& part = key->children[i];
    parts.push_back(Compute(
        KeySlicePart(*key, sliced ? std::optional(accessor) : std::nullopt, i, parts.empty()),
        part.holds, after, part.dictionary));
  }
  explanation_.Note("key", inner, "native");
  return parts;
}

Shape PipelineBuilder::ApplyMappers(const Accessor& accessor, Shape base, bool group_key,
                                    std::vector<Transform>& after) {
  if (accessor.inputs.empty()) return base;
  Shape input = ApplyMappers(accessor.inputs[0], std::move(base), /*group_key=*/false, after);
  if (accessor.kind == Accessor::Kind::kMultipleKeys) return input;
  const bool nested = accessor.kind == Accessor::Kind::kSlice || (input.holds & kObjects) != 0;
  return Compute(MapperExpression(context_, accessor, input, group_key),
                 nested ? kAnything : kAnything & ~kObjects, after);
}

std::vector<std::vector<Shape>> PipelineBuilder::Bind(const std::vector<ValueRequest>& requests,
                                                      Elements elements, const Usage& usage) {
  // Once a callback can replace or change the elements, the columns no longer describe them.
  const bool one_user = requests.size() == 1 && elements == Elements::kUnused;
  const bool in_script =
      elements == Elements::kShared ||
      std::ranges::any_of(waiting_,
                          [&](const Step& step) {
                            return step.kind == Step::Kind::kMap || !ReadOnly(step.accessor);
                          }) ||
      (!one_user && std::ranges::any_of(requests, [&](const ValueRequest& request) {
        return !ReadOnly(request.accessor);
      }));
  Loop loop;
  for (const Step& step : waiting_) loop.usage.Add(UsageOf(step.accessor));
  std::vector<Transform> after;
  std::vector<std::vector<Shape>> columns;
  std::vector<const ValueRequest*> inside;
  for (const ValueRequest& request : requests) {
    if (!in_script && request.role == Role::kKey) {
      if (auto parts = KeyParts(request.accessor, after)) {
        columns.push_back(std::move(*parts));
        continue;
      }
    }
    const ElementLoopSpec::Output output{
        Base(request.accessor), request.accessor.inputs.empty() ? request.role : Role::kValue};
    std::optional<Shape> base = in_script ? std::nullopt : Outside(output, request.label, after);
    if (!base) inside.push_back(&request);
    Shape column = ApplyMappers(request.accessor, base ? *base : Inside(output, loop),
                                request.role == Role::kKey, after);
    // Only JavaScript's loops give the truth of a value by themselves.
    if (request.role == Role::kTruth && (column.holds & kAnything) != kBooleans) {
      column = Compute(Truthiness(column), kBooleans, after);
    }
    columns.push_back({std::move(column)});
  }

  if (in_script) loop.usage = waiting_.empty() ? usage : waiting_usage_;
  loop.spec.input = context_.projector().Project(shape_, loop.usage);
  const bool already_objects = waiting_.empty() && shape_.holds == kScript;
  loop.spec.keep_elements = in_script && elements != Elements::kUnused && !already_objects;
  for (const Step& step : waiting_) {
    explanation_.NoteLoop(step.kind == Step::Kind::kMap ? "map" : "filter", step.accessor,
                          loop.usage);
  }
  for (const ValueRequest* request : inside) {
    explanation_.NoteLoop(request->label, Base(request->accessor), loop.usage);
  }
  loop.spec.steps = std::exchange(waiting_, {});
  AddLoop(std::move(loop));
  transforms_.insert(transforms_.end(), after.begin(), after.end());
  return columns;
}

void PipelineBuilder::AddLoop(Loop loop) {
  const ElementLoopSpec& spec = loop.spec;
  if (spec.steps.empty() && spec.outputs.empty() && !spec.keep_elements) return;
  const bool filters = std::ranges::count(spec.steps, Step::Kind::kFilter, &Step::kind) > 0;
  std::optional<uint32_t> elements;
  if (spec.keep_elements) {
    shape_ = context_.NewColumn(kScript);
    untouched_ = false;
    elements = shape_.column;
  }
  transforms_.emplace_back([filters, elements, columns = loop.columns,
                            compiled = context_.engine().MakeLoop(spec)](ColumnBatch& batch) {
    ElementLoopResult result = compiled->Run(batch);
    if (filters) batch = batch.Keep(result.rows);
    for (size_t i = 0; i < columns.size(); ++i) batch.Set(columns[i], std::move(result.outputs[i]));
    if (elements) batch.Set(*elements, std::move(result.elements));
  });
}

}  // namespace quern
