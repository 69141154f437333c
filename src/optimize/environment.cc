#include "optimize/environment.h"

#include <algorithm>
#include <array>

#include "optimize/dominance.h"

namespace quern::optimize {
namespace {

using Binding = Variable::Binding;
using Phase = Activity::Phase;

Frame* OwnerOf(const Variable& variable, Frame* frame) {
  while (frame != nullptr && frame->function != variable.owner) frame = frame->outer;
  return frame;
}

// Bundles look for these, and do not find them.
bool IsAbsent(std::string_view name) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"define", "document", "exports", "global", "module", "require", "self", "window"});
  return std::ranges::find(kNames, name) != kNames.end();
}

bool IsShared(const Variable& variable) {
  return std::ranges::any_of(variable.writes, [&variable](const Node* write) {
    return write->function != variable.writes.front()->function;
  });
}

bool IsConstantExpression(const Node& node) {
  return !AnyNode(node, [](const Node& part) {
    return !part.is(Kind::kNumber) && !part.is(Kind::kString) && !part.is(Kind::kBinary) &&
           !part.is(Kind::kIdentifier) && part.token != "-";
  });
}

template <typename Key, typename Compute>
bool Cached(std::unordered_map<Key, bool>& cache, Key key, const Compute& compute) {
  const auto [place, added] = cache.try_emplace(key);
  if (added) place->second = compute(*key);
  return place->second;
}

}  // namespace

Environment::Environment(const Script& script, Heap& heap, Frame* program, Sources sources)
    : script_(script),
      heap_(heap),
      program_(program),
      sources_(std::move(sources)),
      global_(heap.Make(Object::Class::kGlobal)) {
  global_.escaped = program == nullptr;
}

Values Environment::Read(const Node& identifier, Frame& frame) {
  const Variable& variable = *identifier.variable;
  if (variable.binding == Binding::kArguments) return Values::Of(kUnknown);
  if (IsScratchGlobal(variable)) {
    return scratch_[{frame.activity, &variable}] | scratch_[{nullptr, &variable}];
  }
  Frame* owner = OwnerOf(variable, &frame);
  Values values = owner == nullptr ? ReadUnanalysed(variable) : ReadCell(variable, *owner);
  if (MayBeUnset(identifier, owner)) values.Add(kUndefined);
  return values;
}

Values Environment::ReadCell(const Variable& variable, Frame& owner) {
  Cell& cell = owner.cells[variable.index];
  if (!std::exchange(cell.seeded, true)) cell.values.Add(Predefined(variable));
  if (IsExposed(variable)) return cell.values | heap_.RunUnknown(cell.values);
  if (owner.activity != &heap_.activity() &&
      (cell.changed_late || owner.activity->phase == Phase::kCallback)) {
    heap_.activity().Taint("reads", heap_.place().node, ", which a callback can change");
  }
  return cell.values;
}

Values Environment::ReadUnanalysed(const Variable& variable) {
  const Node* definition = variable.Definition();
  if (definition != nullptr && variable.binding != Binding::kParameter && !IsExposed(variable) &&
      (definition->IsFunction() || IsConstantExpression(*definition))) {
    if (unanalysed_.try_emplace(&variable).second) {
      Values values = sources_.constant(*definition);
      unanalysed_[&variable] = values.MayBe(kUnknown) ? Values::Of(kUnknown) : std::move(values);
    }
    const Values& values = unanalysed_[&variable];
    if (!values.MayBe(kUnknown)) return values;
  }
  // Code that was not analysed may have changed `params`, `console` and `mixpanel`.
  const bool is_intact = variable.binding == Binding::kUndeclared && variable.writes.empty() &&
                         variable.name != "params" && variable.name != "console" &&
                         variable.name != "mixpanel";
  const std::optional<Values> values =
      is_intact ? sources_.predefined(variable.name) : std::nullopt;
  return values ? *values : heap_.RunUnknown({});
}

Values Environment::Predefined(const Variable& variable) const {
  if (!variable.IsGlobal() || variable.binding == Binding::kFunction) return {};
  if (std::optional<Values> values = sources_.predefined(variable.name)) return *values;
  const bool is_defined = variable.binding != Binding::kUndeclared || !variable.writes.empty() ||
                          IsSpelled(variable) || IsAbsent(variable.name);
  return Values::Of(is_defined ? 0 : kUnknown);
}

bool Environment::MayBeUnset(const Node& identifier, const Frame* owner) {
  const Variable& variable = *identifier.variable;
  if (variable.binding != Binding::kVar || Cached(assigned_at_, &identifier, IsAssignedAt)) {
    return false;
  }
  const Phase now = heap_.activity().phase;
  const bool has_returned =
      variable.owner == &script_.program()
          ? now == Phase::kMain || now == Phase::kCallback
          : now == Phase::kCallback && (owner == nullptr || owner->activity->IsSetUp());
  return !has_returned || !Cached(assigned_on_return_, &variable, IsAssignedOnReturn);
}

void Environment::Write(const Variable& variable, Frame& frame, const Values& values) {
  if (IsScratchGlobal(variable)) {
    frame.activity->shares_scratch |= IsShared(variable);
    const bool escaped = frame.activity->phase == Phase::kEscaped;
    heap_.Grow(scratch_[{escaped ? nullptr : frame.activity, &variable}], values);
  } else if (Frame* owner = OwnerOf(variable, &frame)) {
    WriteCell(variable, *owner, owner == &frame && !frame.function->suspends, values);
  } else {
    heap_.Escape(values);
    heap_.activity().Taint("changes", heap_.place().node, ", which outlives the call");
  }
}

void Environment::WriteCell(const Variable& variable, Frame& owner, bool own,
                            const Values& values) {
  Cell& cell = owner.cells[variable.index];
  heap_.Grow(cell.values, values);
  if (IsExposed(variable)) heap_.Escape(values);
  if (!own && !heap_.activity().IsSetUp()) heap_.Raise(cell.changed_late);
  if (owner.activity != &heap_.activity()) {
    Heap::Keep(values);
    heap_.activity().Taint("changes", heap_.place().node, ", which outlives the call");
  }
}

const Variable* Environment::FindGlobal(const std::string& name) {
  heap_.Raise(global_reached_);
  const Variable* variable = script_.scopes().Find(name, *script_.program().children.front());
  return program_ != nullptr && variable != nullptr && variable->IsGlobal() ? variable : nullptr;
}

bool Environment::ReadGlobal(const std::string& name, Values& result) {
  const Variable* variable = FindGlobal(name);
  if (variable == nullptr) return false;
  result.Add(ReadCell(*variable, *program_));
  result.Add(kUndefined);
  return true;
}

bool Environment::WriteGlobal(const std::string& name, const Values& values) {
  const Variable* variable = FindGlobal(name);
  if (variable != nullptr) WriteCell(*variable, *program_, false, values);
  return variable != nullptr;
}

void Environment::ExposeAll() {
  heap_.Escape(Values::Of(global_));
  if (program_ != nullptr) heap_.Raise(all_exposed_);
}

void Environment::EscapeExposed() {
  if (program_ == nullptr || !global_.escaped) return;
  for (const Variable& variable : script_.scopes().variables()) {
    if (variable.IsGlobal() && IsExposed(variable)) ReadCell(variable, *program_);
  }
}

bool Environment::IsSpelled(const Variable& variable) const {
  return script_.spelled().contains(std::string(variable.name));
}

bool Environment::IsExposed(const Variable& variable) const {
  // `arguments` is another way to reach the parameters.
  if (variable.binding == Binding::kParameter) return variable.owner->uses_arguments;
  if (!global_.escaped || !variable.IsGlobal() || !(all_exposed_ || IsSpelled(variable))) {
    return false;
  }
  // The engine checks for itself that the built-ins are intact.
  return !variable.writes.empty() || variable.name == "params" ||
         !sources_.predefined(variable.name);
}

bool Environment::IsScratchGlobal(const Variable& variable) {
  if (!variable.IsGlobal() || variable.writes.empty() || variable.binding == Binding::kFunction) {
    return false;
  }
  if (all_exposed_ || ((global_reached_ || global_.escaped) && IsSpelled(variable))) return false;
  return Cached(is_scratch_, &variable, [this](const Variable& global) {
    // The engine reads `main`, and to store to a name such as `undefined` does nothing.
    return global.name != "main" && !sources_.predefined(global.name) && IsScratch(global) &&
           (program_ != nullptr || !IsShared(global));
  });
}

}  // namespace quern::optimize
