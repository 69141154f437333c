// Where a routine keeps its variables, and the fields of its objects.
#include <algorithm>

#include "optimize/dominance.h"
#include "optimize/routine_reader.h"

namespace quern::optimize {
namespace {

using Binding = Variable::Binding;

// Helpers that call each other are written out again for each call.
constexpr size_t kMostOps = 4000;

bool IsConstant(const Variable& variable) {
  if (variable.binding != Binding::kLexical) return variable.binding == Binding::kOwnName;
  return std::ranges::any_of(variable.writes, [](const Node* write) {
    while (write->kind >= Kind::kList || write->is(Kind::kIdentifier) ||
           write->is(Kind::kDeclarator)) {
      write = write->parent;
    }
    return write->token == "const";
  });
}

}  // namespace

RoutineReader::Id RoutineReader::Add(Op kind, std::vector<Id> operands, uint32_t index) {
  if (routine_.ops.size() == kMostOps) throw Unfit{&callback_};
  routine_.ops.push_back({kind, std::move(operands), index, {}, line_});
  return routine_.ops.size() - 1;
}

RoutineReader::Id RoutineReader::Constant(Value value) {
  const Id id = Add(Op::kConstant);
  routine_.ops[id].constant = std::move(value);
  return id;
}

RoutineReader::Place& RoutineReader::NewVariable() {
  return places_.emplace_back(Place{.index = routine_.variables++});
}

RoutineReader::Call* RoutineReader::OwnerOf(const Variable& variable) {
  const auto call = std::ranges::find(calls_, variable.owner, &Call::function);
  return call == calls_.end() ? nullptr : &*call;
}

bool RoutineReader::IsLocal(const Variable& variable) {
  return OwnerOf(variable) != nullptr || interpreter_.environment().IsScratchGlobal(variable);
}

RoutineReader::Place& RoutineReader::PlaceOf(const Node& identifier) {
  const Variable& variable = *identifier.variable;
  const Node* definition = variable.Definition();
  if (!IsLocal(variable) || (definition != nullptr && definition->IsFunction()) ||
      variable.binding == Binding::kFunction ||
      (variable.binding == Binding::kUndeclared && identifier.function->strict)) {
    throw Unfit{&identifier};
  }
  Place*& place = variables_[&variable];
  if (place == nullptr && &variable == previous_) place = state_ = &NewVariable();
  if (place == nullptr && variable.binding == Binding::kLexical) throw Unfit{&identifier};
  if (place != nullptr) return *place;
  place = &NewVariable();
  const Call* owner = OwnerOf(variable);
  if (owner != nullptr &&
      !std::ranges::all_of(variable.reads, [](const Node* read) { return IsAssignedAt(*read); })) {
    Append(owner->prologue, Set(place->index, Constant({})));
  }
  return *place;
}

RoutineReader::Place* RoutineReader::ObjectAt(const Node& node) {
  Place* place = nullptr;
  if (node.is(Kind::kIdentifier)) {
    const auto found = variables_.find(node.variable);
    place = found == variables_.end() ? nullptr : found->second;
  } else if (const Place* owner = node.is(Kind::kMember) ? ObjectAt(node.Operand()) : nullptr) {
    for (const auto& [name, field] : owner->fields) {
      if (name == StaticName(node.Get(Role::kKey))) place = field;
    }
  }
  return place != nullptr && place->form != Place::Form::kVariable ? place : nullptr;
}

bool RoutineReader::IsItems(const Node& node) {
  const Place* place = ObjectAt(node);
  return place != nullptr && place->form == Place::Form::kItems;
}

RoutineReader::Place& RoutineReader::FieldOf(Place& object, const Node& member) {
  const std::optional<std::string> name = StaticName(member.Get(Role::kKey));
  if (!IsPlainName(name) || object.form == Place::Form::kItems) throw Unfit{&member};
  object.form = Place::Form::kObject;
  for (const auto& [known, field] : object.fields) {
    if (known != name) continue;
    if (field->form != Place::Form::kVariable) throw Unfit{&member};
    return *field;
  }
  Place& field = NewVariable();
  field.late = true;
  Append(object.start, Set(field.index, Constant({})));
  return *object.fields.emplace_back(*name, &field).second;
}

uint32_t RoutineReader::MapOf(Place& object, const Node& use) {
  if (object.form == Place::Form::kEmptyObject) {
    object.form = Place::Form::kMap;
    object.index = routine_.map_stores.size();
    routine_.map_stores.push_back(0);
    Append(object.start, Add(Op::kClear, {}, object.index));
  }
  if (object.form != Place::Form::kMap) throw Unfit{&use};
  return object.index;
}

bool RoutineReader::IsMapAccess(const Place& object, const Node& member) {
  return object.form == Place::Form::kMap || !StaticName(member.Get(Role::kKey));
}

RoutineReader::Target RoutineReader::TargetOf(const Node& node) {
  Place* const object = node.is(Kind::kMember) ? ObjectAt(node.Operand()) : nullptr;
  if (object != nullptr && IsMapAccess(*object, node)) {
    // The room for a map is set aside before the routine runs.
    if (loops_.size() > 1 || (!loops_.empty() && !loops_[0].item)) throw Unfit{&node};
    const uint32_t map = MapOf(*object, node);
    ++routine_.map_stores[map];
    const uint32_t key = NewVariable().index;
    return {Set(key, ReadKey(node)), [=, this] { return Add(Op::kLookUp, {Get(key)}, map); },
            [=, this](Id value) { return Add(Op::kStore, {Get(key), value}, map); }};
  }
  if (object == nullptr && (!node.is(Kind::kIdentifier) || IsConstant(*node.variable))) {
    throw Unfit{&node};
  }
  const Place& place = object != nullptr ? FieldOf(*object, node) : PlaceOf(node);
  if (place.form != Place::Form::kVariable) throw Unfit{&node};
  return {Sequence(), [this, &place] { return Get(place.index); },
          [this, &place](Id value) { return Set(place.index, value); }};
}

RoutineReader::Id RoutineReader::Fill(Place*& place, const Node& node, bool returned) {
  if (Place* object = ObjectAt(node)) {
    if (!returned || (place != nullptr && place != object)) throw Unfit{&node};
    place = object;
    return Sequence();
  }
  const bool known = place != nullptr;
  if (!node.is(Kind::kObject)) {
    const Id value = ReadExpression(node);
    if (place == nullptr) place = &NewVariable();
    if (place->form != Place::Form::kVariable) throw Unfit{&node};
    return Set(place->index, value);
  }
  const Id steps = Sequence();
  if (!known) {
    const auto form = node.children.empty() ? Place::Form::kEmptyObject : Place::Form::kObject;
    place = &places_.emplace_back(Place{.form = form, .start = steps, .returned = returned});
  } else if (!place->returned || place->fields.size() != node.children.size()) {
    throw Unfit{&node};
  }
  Place& object = *place;
  for (size_t i = 0; i < node.children.size(); ++i) {
    const Node& pair = *node.children[i];
    if (!pair.is(Kind::kPair) && !pair.shorthand) throw Unfit{&pair};
    const std::optional<std::string> name = StaticName(KeyOf(pair));
    const auto is_it = [&name](const auto& field) { return field.first == name; };
    if (!IsPlainName(name) ||
        (known ? !is_it(object.fields[i]) : std::ranges::any_of(object.fields, is_it))) {
      throw Unfit{&pair};
    }
    if (!known) object.fields.emplace_back(*name, nullptr);
    Append(steps, Fill(object.fields[i].second, ValueOf(pair), returned));
  }
  return steps;
}

Routine::Part RoutineReader::PartOf(const Place& place, std::set<const Place*>& seen) {
  using Part = Routine::Part;
  if (place.form == Place::Form::kItems || !seen.insert(&place).second) throw Unfit{&callback_};
  Part part{.kind = place.form == Place::Form::kVariable ? Part::Kind::kVariable
                    : place.form == Place::Form::kMap    ? Part::Kind::kMap
                                                         : Part::Kind::kObject,
            .index = place.index,
            .late = place.late};
  for (const auto& [name, field] : place.fields) {
    part.fields.emplace_back(PartOf(*field, seen)).name = name;
  }
  return part;
}

}  // namespace quern::optimize
