#include <algorithm>

#include "optimize/library.h"
#include "optimize/loops.h"
#include "optimize/routine_reader.h"

namespace quern::optimize {
namespace {

// The one assignment or declarator that `statement` is, or null.
const Node* OnlyStore(const Node& statement) {
  if (statement.is(Kind::kAssignment) || statement.is(Kind::kDeclarator)) {
    const bool named = statement.children.size() == 2 && statement.Operand().is(Kind::kIdentifier);
    return named ? &statement : nullptr;
  }
  const bool wraps = statement.is(Kind::kBlock) || statement.is(Kind::kExpressionStatement);
  return wraps && statement.children.size() == 1 ? OnlyStore(statement.Operand()) : nullptr;
}

// Whether `test` holds when `variable` is undefined, and fails when it is an object.
bool TestsAbsence(const Node& test, const Variable* variable) {
  if (variable == nullptr) return false;
  if (test.is(Kind::kUnary)) return test.token == "!" && test.Operand().variable == variable;
  if (!test.is(Kind::kBinary) || !IsAmong(test.token, "== ===")) return false;
  const Node& left = test.Operand();
  const Node& right = test.Get(Role::kRight);
  if (left.is(Kind::kUnary) && left.token == "typeof") {
    return left.Operand().variable == variable && right.is(Kind::kString) &&
           StaticName(right) == "undefined";
  }
  const bool undefined = right.text == "undefined" && right.variable->writes.empty();
  return left.variable == variable && (undefined || (test.token == "==" && right.is(Kind::kNull)));
}

}  // namespace

Routine RoutineReader::ReadAccessor(Slot::Use use) {
  if (!IsSelfContained(callback_) || callback_.Parameters().size() != 1) throw Unfit{&callback_};
  line_ = callback_.line;
  calls_.push_back({&callback_, Sequence(), labels_++});
  Append(calls_[0].prologue, Bind(*callback_.Parameters()[0], Add(Op::kFirstItem)));
  routine_.body = ReadBody(callback_);
  Place*& result = calls_[0].result;
  if (use != Slot::Use::kMap && result->form != Place::Form::kVariable) throw Unfit{&callback_};
  if (use == Slot::Use::kFilter) {
    const Id truth = Add(Op::kNot, {Add(Op::kNot, {Get(result->index)})});
    result = &NewVariable();
    routine_.body = Sequence({routine_.body, Set(result->index, truth)});
  }
  return Finish();
}

Routine RoutineReader::ReadReducer() {
  routine_.takes_items = true;
  const std::vector<Node*>& parameters = callback_.Parameters();
  if (!IsSelfContained(callback_) || parameters.size() != 2 ||
      !parameters[1]->is(Kind::kIdentifier)) {
    throw Unfit{&callback_};
  }
  const Id prologue = Sequence();
  line_ = callback_.line;
  calls_.push_back({&callback_, prologue, labels_++});
  const Node& first = *parameters[0];
  previous_ = first.is(Kind::kDefault) ? first.Operand().variable : first.variable;
  if (previous_ == nullptr || previous_ == parameters[1]->variable) throw Unfit{&first};
  if (first.is(Kind::kDefault)) Append(prologue, StartState(first.Operand(), *first.children[1]));
  variables_[parameters[1]->variable] = &places_.emplace_back(Place{Place::Form::kItems});
  routine_.body = ReadBody(callback_);

  // A user with very many events takes several calls, each of which gets the last one's result.
  const Place& result = *calls_[0].result;
  if (state_ != nullptr && state_ != &result && !previous_->reads.empty()) {
    if (state_->form != Place::Form::kVariable || result.form != Place::Form::kVariable) {
      throw Unfit{&first};
    }
    const Id value = Add(Op::kIf, {Add(Op::kIsFirstCall), Constant({}), Get(result.index)});
    Append(prologue, Set(state_->index, value));
  }
  return Finish();
}

Routine RoutineReader::Finish() {
  std::set<const Place*> seen;
  routine_.result = PartOf(*calls_[0].result, seen);
  return std::move(routine_);
}

RoutineReader::Id RoutineReader::ReadBody(const Node& function) {
  const Node& body = function.Get(Role::kBody);
  const Id steps = Sequence({calls_.back().prologue});
  if (!body.is(Kind::kBlock)) {
    Append(steps, ReadReturn(&body));
  } else {
    for (const Node* statement : body.children) Append(steps, ReadStatement(*statement));
    if (!EndsInReturn(body)) Append(steps, ReadReturn(nullptr));
  }
  return Add(Op::kBlock, {steps}, calls_.back().end);
}

RoutineReader::Id RoutineReader::StartState(const Node& name, const Node& literal) {
  if (state_ != nullptr || !literal.is(Kind::kObject)) throw Unfit{&literal};
  Place* object = nullptr;
  const Id start = Fill(object, literal, /*returned=*/false);
  if (state_ != nullptr || (name.variable != previous_ && variables_.contains(name.variable))) {
    throw Unfit{&literal};
  }
  variables_[name.variable] = variables_[previous_] = state_ = object;
  // On a first call, the parameter itself stays undefined if the object goes to another variable.
  if (name.variable != previous_ && previous_->reads.size() > 1) throw Unfit{&name};
  return Add(Op::kIf, {Add(Op::kIsFirstCall), start, Sequence()});
}

// `statement` is at the top of the callback, or is a declarator there.
std::optional<RoutineReader::Id> RoutineReader::ReadObjectStart(const Node& statement) {
  const bool tested = statement.is(Kind::kIf) && statement.Find(Role::kAlternative) == nullptr &&
                      TestsAbsence(statement.Get(Role::kCondition), previous_);
  const Node* store = OnlyStore(tested ? statement.Get(Role::kConsequence) : statement);
  if (store == nullptr || !IsLocal(*store->Operand().variable)) return std::nullopt;
  const Node& name = store->Operand();
  const Node& value = *store->children[1];
  const bool plain = store->is(Kind::kDeclarator) || store->token == "=";
  const bool is_previous = name.variable == previous_;
  if (!store->is(Kind::kDeclarator) && name.variable->binding != Variable::Binding::kParameter &&
      name.variable->binding != Variable::Binding::kVar) {
    return std::nullopt;
  }
  if (value.is(Kind::kObject) && is_previous &&
      (tested ? plain : IsAmong(store->token, "||= ?\?="))) {
    return StartState(name, value);
  }
  if (tested || !plain) return std::nullopt;
  if (previous_ != nullptr && value.is(Kind::kBinary) && IsAmong(value.token, "|| ??") &&
      value.Operand().variable == previous_ && value.children[1]->is(Kind::kObject)) {
    return StartState(name, *value.children[1]);
  }
  // A new variable for the parameter spares the loops after it from allowing for undefined.
  Place* place = is_previous ? nullptr : ObjectAt(value);
  if (place == nullptr && !value.is(Kind::kObject) && !is_previous) return std::nullopt;
  const Id start = place != nullptr ? Sequence() : Fill(place, value, /*returned=*/false);
  const bool replaces =
      is_previous && place->form == Place::Form::kVariable && ObjectAt(name) == nullptr;
  if (!replaces && variables_.contains(name.variable)) throw Unfit{&name};
  variables_[name.variable] = place;
  return start;
}

RoutineReader::Id RoutineReader::ReadStatement(const Node& statement) {
  line_ = statement.line;
  const Node* holder =
      statement.is(Kind::kDeclarator) ? statement.parent->parent : statement.parent;
  if (holder->parent == &callback_ && !statement.is(Kind::kBlock)) {
    if (const std::optional<Id> start = ReadObjectStart(statement)) return *start;
  }
  switch (statement.kind) {
    case Kind::kEmpty:
      return Sequence();
    case Kind::kFunctionDeclaration:
      if (holder->parent != statement.function) break;
      return Sequence();
    case Kind::kBlock:
    case Kind::kDeclaration: {
      const Id steps = Sequence();
      for (const Node* child : statement.children) Append(steps, ReadStatement(*child));
      return steps;
    }
    case Kind::kDeclarator:
      return ReadDeclarator(statement);
    case Kind::kExpressionStatement:
      return IsDirective(statement) ? Sequence() : ReadExpression(statement.Operand());
    case Kind::kIf: {
      const Node* otherwise = statement.Find(Role::kAlternative);
      return Add(Op::kIf, {ReadExpression(statement.Get(Role::kCondition)),
                           ReadStatement(statement.Get(Role::kConsequence)),
                           otherwise != nullptr ? ReadStatement(*otherwise) : Sequence()});
    }
    case Kind::kReturn:
      return ReadReturn(statement.children.empty() ? nullptr : &statement.Operand());
    case Kind::kFor:
    case Kind::kForOf:
    case Kind::kWhile:
      return ReadLoop(statement);
    case Kind::kSwitch:
      return ReadSwitch(statement);
    case Kind::kJump:
      if (IsAmong(statement.text, "break break;")) return Add(Op::kLeave, {}, breaks_.back());
      if (!IsAmong(statement.text, "continue continue;")) break;
      return Add(Op::kLeave, {}, loops_.back().next);
    default:
      break;
  }
  throw Unfit{&statement};
}

RoutineReader::Id RoutineReader::ReadDeclarator(const Node& declarator) {
  const Node& name = declarator.Get(Role::kName);
  const Node* value = declarator.Find(Role::kValue);
  if (value == nullptr)
    return declarator.parent->token == "var" ? Sequence() : Bind(name, Constant({}));
  if (name.is(Kind::kIdentifier) && value->IsFunction() && name.variable->Definition() == value) {
    return Sequence();
  }
  return Bind(name, ReadExpression(*value));
}

RoutineReader::Id RoutineReader::Bind(const Node& pattern, Id value) {
  if (pattern.is(Kind::kIdentifier)) {
    const Variable& variable = *pattern.variable;
    const bool declares =
        variable.binding == Variable::Binding::kLexical ||
        (variable.binding == Variable::Binding::kParameter && &variable != previous_);
    if (declares && !variables_.contains(&variable)) variables_[&variable] = &NewVariable();
    const Place& place = PlaceOf(pattern);
    if (place.form != Place::Form::kVariable) throw Unfit{&pattern};
    return Set(place.index, value);
  }
  if (!pattern.is(Kind::kObjectPattern) || pattern.children.empty()) throw Unfit{&pattern};
  const uint32_t whole = NewVariable().index;
  const Id steps = Sequence({Set(whole, value)});
  for (const Node* property : pattern.children) {
    const auto name = property->is(Kind::kPair) || property->shorthand
                          ? StaticName(KeyOf(*property))
                          : std::nullopt;
    if (!name) throw Unfit{property};
    const Id member = Add(Op::kMember, {Get(whole), Constant(Value::String(*name))});
    Append(steps, Bind(ValueOf(*property), member));
  }
  return steps;
}

RoutineReader::Id RoutineReader::ReadReturn(const Node* value) {
  Call& call = calls_.back();
  const Id leave = Add(Op::kLeave, {}, call.end);
  if (value != nullptr && call.function == &callback_) {
    return Sequence({Fill(call.result, *value, /*returned=*/true), leave});
  }
  if (call.result == nullptr) call.result = &NewVariable();
  if (call.result->form != Place::Form::kVariable) throw Unfit{call.function};
  return Sequence(
      {Set(call.result->index, value != nullptr ? ReadExpression(*value) : Constant({})), leave});
}

}  // namespace quern::optimize
