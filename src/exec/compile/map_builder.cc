// The part of PipelineBuilder that keeps the results of a map as columns.

#include <algorithm>

#include "exec/compile/pipeline_builder.h"
#include "exec/expressions/paths.h"

namespace quern {
namespace {

bool IsObjectOrGuess(const Shape& part) {
  return part.guessed || part.is(Shape::Kind::kProperties) || part.constant.nested() ||
         (part.is(Shape::Kind::kColumn) && (part.holds & (kObjects | kScript)) != 0);
}

// The column or constant at `path`, if no step on the way can be missing.
std::optional<Shape> SurePart(const Context& context, Shape shape, const Path& path) {
  for (const std::string& name : path) {
    if (!shape.is(Shape::Kind::kObject) && !shape.is(Shape::Kind::kProperties)) return {};
    shape = context.projector().Member(shape, name);
  }
  if (!shape.is(Shape::Kind::kColumn) && !shape.is(Shape::Kind::kConstant)) return {};
  return shape;
}

// Unset unless each step is a field that an object always has.
std::optional<Shape> OwnPart(const Shape& shape, std::span<const std::string> path) {
  if (path.empty()) return shape;
  const auto name = std::ranges::find(shape.names, path[0]);
  if (name == shape.names.end()) return {};
  return OwnPart(shape.children[name - shape.names.begin()], path.subspan(1));
}

}  // namespace

void PipelineBuilder::AddMap(const Step& step, const Usage& usage) {
  if (waiting_.empty() && step.accessor.kind == Accessor::Kind::kPath) {
    if (std::optional<Shape> part = FindPart(context_, shape_, step.accessor.path)) {
      explanation_.Note("map", step.accessor, "native");
      shape_ = std::move(*part);
      untouched_ = false;
      return;
    }
  }
  if (step.accessor.kind == Accessor::Kind::kCallback) {
    const CallbackFacts& facts = analysis_.callbacks[step.accessor.callback];
    if (facts.fields && MapToColumns(step, *facts.fields)) return;
    std::optional<Shape> result;
    if (waiting_.empty() && facts.member) result = OwnPart(shape_, *facts.member);
    const std::string_view path = result ? "native" : "compiled";
    if (waiting_.empty() && !result) result = Compiled(step.accessor, Usage::Whole(), transforms_);
    if (result) {
      explanation_.Note("map", step.accessor, path, facts.input);
      shape_ = std::move(*result);
      untouched_ = false;
      return;
    }
  }
  Defer(step, usage);
}

bool PipelineBuilder::MapToColumns(const Step& step, const MappedFields& fields) {
  const ElementFacts& facts = *FactsOf(step.accessor);
  const bool follows_effects = std::ranges::any_of(waiting_, [this](const Step& earlier) {
    return FactsOf(earlier.accessor) != nullptr && !FactsOf(earlier.accessor)->pure;
  });
  const bool reads_objects = context_.projector().Project(shape_, facts.input).Any(IsObjectOrGuess);
  if (!untouched_ || follows_effects || reads_objects) return false;
  Loop loop;
  std::vector<std::pair<std::string, Shape>> columns;
  for (const MappedFields::Field& field : fields.list) {
    std::optional<Shape> column = SurePart(context_, shape_, field.path);
    if (field.path.empty()) {
      const int holds = field.is_date ? kAnything : kAnything & ~kObjects;
      column = context_.NewColumn(kVaried | (field.is_number ? kNumbers : holds));
      loop.spec.outputs.push_back({{.path = {field.name}}});
      loop.columns.push_back(column->column);
    }
    if (!column) return false;
    columns.emplace_back(field.name, std::move(*column));
  }
  Usage computed;
  for (const ElementLoopSpec::Output& output : loop.spec.outputs)
    computed.members[output.accessor.path[0]];
  const bool dates = std::ranges::any_of(fields.list, &MappedFields::Field::is_date);
  if (const auto compiled = fields.runs && waiting_.empty() && !dates
                                ? Compiled(step.accessor, computed, transforms_)
                                : std::nullopt) {
    for (auto& [name, column] : columns) {
      if (computed.members.contains(name)) column = context_.projector().Member(*compiled, name);
    }
    explanation_.Note("map", step.accessor, "columns", facts.input);
    explanation_.Remark("compiled");
    shape_ = Shape::Object(std::move(columns));
    return true;
  }
  for (const Step& earlier : waiting_) loop.usage.Add(UsageOf(earlier.accessor));
  if (fields.runs) loop.usage.Add(fields.input);
  for (const Step& earlier : waiting_)
    explanation_.NoteLoop("filter", earlier.accessor, loop.usage);
  explanation_.Note("map", step.accessor, "columns", facts.input);
  loop.spec.input = context_.projector().Project(shape_, loop.usage);
  loop.spec.steps = std::exchange(waiting_, {});
  if (fields.runs) loop.spec.steps.push_back(step);
  AddLoop(std::move(loop));
  shape_ = Shape::Object(std::move(columns));
  return true;
}

}  // namespace quern
