#include "optimize/test_reader.h"

#include <algorithm>

#include "base/text.h"
#include "optimize/dominance.h"
#include "optimize/library.h"
#include "optimize/loops.h"

namespace quern::optimize {
namespace {

using Binding = Variable::Binding;
using Test = Condition::Kind;

constexpr int kDeepestHelper = 4;

Value ToValue(const Constant& constant) {
  return constant.number ? Value::Number(*constant.number) : Value::String(constant.text);
}

// The test that `token` makes of its operand on `side`.
std::optional<Test> TestOf(std::string_view token, size_t side) {
  if (IsAmong(token, "=== !==")) return Test::kStrictEqual;
  if (IsAmong(token, "== !=")) return Test::kEqual;
  if (!IsAmong(token, "< <= > >=")) return std::nullopt;
  if ((token[0] == '<') == (side == 0)) return token.size() == 1 ? Test::kLess : Test::kLessOrEqual;
  return token.size() == 1 ? Test::kGreater : Test::kGreaterOrEqual;
}

// What a function returns, if that is all that it does.
const Node* ResultOf(const Node& function) {
  const Node& body = function.Get(Role::kBody);
  if (!body.is(Kind::kBlock)) return &body;
  const bool returns = body.children.size() == 1 && body.Operand().is(Kind::kReturn) &&
                       !body.Operand().children.empty();
  return returns ? &body.Operand().Operand() : nullptr;
}

}  // namespace

bool IsPlainFunctionOfOne(const Node& function) {
  return function.IsFunction() && !function.is(Kind::kMethod) && !function.suspends &&
         !function.uses_arguments && function.Parameters().size() == 1;
}

bool TestReader::IsRecordPart(const Path& path) const {
  const size_t side = is_join_ ? 1 : 0;
  if (is_join_ && !path.empty() && !IsAmong(path[0], "event user")) return false;
  return path.size() <= side || (path.size() == side + 1 && path.back() == "properties");
}

std::optional<TestReader::Path> TestReader::Step(Path path, const std::string& name) const {
  if (!IsRecordPart(path) || IsInherited(name)) return std::nullopt;
  path.push_back(name);
  return path;
}

std::optional<TestReader::Path> TestReader::PathOf(const Node& expression) {
  if (const auto found = paths_.find(expression.variable); found != paths_.end()) {
    return found->second;
  }
  if (!expression.is(Kind::kMember)) return std::nullopt;
  if (items_ != nullptr && expression.Operand().variable == items_) {
    return LoopThatIndexes(expression) != nullptr ? std::optional(Path()) : std::nullopt;
  }
  const std::optional<Path> owner = PathOf(expression.Operand());
  if (!owner) return std::nullopt;
  const Node& key = expression.Get(Role::kKey);
  if (const std::optional<std::string> name = StaticName(key)) return Step(*owner, *name);
  const std::optional<Value> name = ConstantOf(key);
  return name && name->is(Value::Kind::kString) ? Step(*owner, name->text()) : std::nullopt;
}

bool TestReader::Bind(const Node& target, const Path& path) {
  // To get that far may throw, and no Condition would show it.
  if (is_join_ && path.size() > 1) return false;
  if (target.is(Kind::kIdentifier)) {
    paths_[target.variable] = path;
    return target.variable->binding != Binding::kParameter || target.variable->writes.size() == 1;
  }
  return target.is(Kind::kObjectPattern) && !target.children.empty() &&
         std::ranges::all_of(target.children, [&](const Node* property) {
           if (property->is(Kind::kSpread) || property->is(Kind::kDefault)) return false;
           const std::optional<std::string> name = StaticName(KeyOf(*property));
           const std::optional<Path> part = name ? Step(path, *name) : std::nullopt;
           return part && Bind(ValueOf(*property), *part);
         });
}

bool TestReader::Declare(const Node& statement, const Node& scope) {
  return std::ranges::all_of(statement.children, [&](const Node* part) {
    return Store(part->Operand(), part->children.size() > 1 ? part->children[1] : nullptr, scope);
  });
}

bool TestReader::Store(const Node& target, const Node* value, const Node& scope) {
  const bool shows = AnyNode(target, [&](const Node& name) {
    if (!name.is(Kind::kIdentifier)) return false;
    const Variable& variable = *name.variable;
    const bool declared = !target.parent->is(Kind::kAssignment);
    const bool global = interpreter_.environment().IsScratchGlobal(variable);
    if (!declared && !(global && !name.function->strict)) return true;
    const auto inside = [&scope](const Node* use) { return scope.Contains(*use); };
    if (variable.binding == Binding::kLexical) return variable.writes.size() != 1;
    const bool stays = std::ranges::all_of(variable.reads, [&](const Node* read) {
      return read->function == name.function ? inside(read) && Precedes(*target.parent, *read)
                                             : global && !inside(read);
    });
    return !stays || std::ranges::count_if(variable.writes, inside) > 1;
  });
  if (shows) return false;
  if (const std::optional<Path> path = value != nullptr ? PathOf(*value) : std::nullopt) {
    return Bind(target, *path);
  }
  stored_.insert(target.variable);
  return target.is(Kind::kIdentifier) && (value == nullptr || IsInert(*value));
}

bool TestReader::IsInertName(const Node& identifier) const {
  const Variable& variable = *identifier.variable;
  if (stored_.contains(&variable)) return true;
  if (variable.binding == Binding::kUndeclared) {
    return variable.writes.empty() && IsAmong(variable.name, "undefined Infinity NaN");
  }
  return variable.binding != Binding::kLexical || variable.scope->is(Kind::kProgram) ||
         IsAssignedAt(identifier);
}

bool TestReader::IsInertMember(const Node& member) {
  const Node& object = member.Operand();
  const Node& key = member.Get(Role::kKey);
  if (!IsInert(object) || !(key.is(Kind::kName) || IsInertPrimitive(key))) return false;
  const Values owners = ValuesOf(object);
  const bool present =
      !owners.MayBe(kNullish) || (object.is(Kind::kIdentifier) && HoldsLiteralAt(object));
  const bool is_item = IsMember(member, "length") ||
                       (!key.is(Kind::kName) && ValuesOf(key).IsOnly(kNumber | kNullish));
  return present && !owners.MayBe(kUnknown | kString | kNumber | kBoolean) &&
         std::ranges::all_of(owners.objects, [is_item](const Object* owner) {
           return !owner->escaped && (owner->is(Object::Class::kPlain) ||
                                      (is_item && owner->is(Object::Class::kArray)));
         });
}

bool TestReader::IsInertPrimitive(const Node& expression) {
  return IsInert(expression) && !ValuesOf(expression).MayBeObject();
}

bool TestReader::IsInert(const Node& expression) {
  if (const std::optional<Path> path = PathOf(expression)) return !is_join_ || path->size() < 2;
  const auto all = [&](bool (TestReader::*test)(const Node&)) {
    return std::ranges::all_of(expression.children,
                               [&](const Node* operand) { return (this->*test)(*operand); });
  };
  switch (expression.kind) {
    case Kind::kNumber:
    case Kind::kString:
    case Kind::kBoolean:
    case Kind::kNull:
      return true;
    case Kind::kIdentifier:
      return IsInertName(expression) && !ValuesOf(expression).MayBe(kUnknown);
    case Kind::kMember:
      return IsInertMember(expression) && !ValuesOf(expression).MayBe(kUnknown);
    case Kind::kUnary:
    case Kind::kBinary:
      if (IsAmong(expression.token, "! typeof void && || ?? === !=="))
        return all(&TestReader::IsInert);
      // Arithmetic throws if it mixes a BigInt with a number.
      return (IsAmong(expression.token, "== != < <= > >=") ||
              (IsAmong(expression.token, "+ - * / %") &&
               !interpreter_.script().has_big_integers())) &&
             all(&TestReader::IsInertPrimitive);
    default:
      return false;
  }
}

std::optional<Value> TestReader::ConstantOf(const Node& expression) {
  if (expression.is(Kind::kBoolean)) return Value::Bool(expression.text == "true");
  if (!IsInert(expression) || PathOf(expression)) return std::nullopt;
  const Values values = ValuesOf(expression);
  if (const Constant* constant = values.AsConstant()) return ToValue(*constant);
  if (!values.objects.empty()) return std::nullopt;
  if (values.types == kNull) return Value::Null();
  return values.types == kUndefined ? std::optional(Value()) : std::nullopt;
}

std::optional<TestReader::Found> TestReader::Read(const Node& test, bool truth) {
  if (test.is(Kind::kUnary) && test.token == "!") return Read(test.Operand(), !truth);
  if (test.is(Kind::kCall) && test.Arguments().size() == 1) {
    const std::optional<Path> path = PathOf(*test.Arguments()[0]);
    return path ? ReadHelper(test.Get(Role::kCallee), *path, truth) : std::nullopt;
  }
  if (const std::optional<Path> path = PathOf(test)) {
    return Found{{.kind = Test::kTruthy, .path = *path, .negated = !truth}, true};
  }
  if (!test.is(Kind::kBinary)) return std::nullopt;
  if (IsAmong(test.token, "&& ||")) return ReadLogical(test, truth);
  const std::optional<Found> found = ReadComparison(test, 0, truth);
  return found ? found : ReadComparison(test, 1, truth);
}

std::optional<TestReader::Found> TestReader::ReadLogical(const Node& test, bool truth) {
  const bool needs_both = (test.token == "&&") == truth;
  const std::optional<Found> first = Read(test.Get(Role::kLeft), truth);
  const bool passable = (first && first->exact) || IsInert(test.Get(Role::kLeft));
  const std::optional<Found> second =
      passable || !needs_both ? Read(test.Get(Role::kRight), truth) : std::nullopt;
  if (first && second) {
    return Found{{.kind = needs_both ? Test::kAll : Test::kAny,
                  .parts = {first->condition, second->condition}},
                 first->exact && second->exact};
  }
  const std::optional<Found>& either = first ? first : second;
  return needs_both && either ? std::optional(Found{either->condition, false}) : std::nullopt;
}

std::optional<TestReader::Found> TestReader::ReadHelper(const Node& callee, const Path& path,
                                                        bool truth) {
  if (!callee.is(Kind::kIdentifier) || !IsInert(callee) || depth_ == kDeepestHelper) return {};
  const Node* helper = callee.variable->Definition();
  const Values callees = ValuesOf(callee);
  const auto is_helper = [helper](const Object* object) { return object->function == helper; };
  if (helper == nullptr || !IsPlainFunctionOfOne(*helper) || callees.types != 0 ||
      !std::ranges::all_of(callees.objects, is_helper)) {
    return std::nullopt;
  }
  const Node* result = ResultOf(*helper);
  TestReader inner(interpreter_, slot_, is_join_);
  inner.depth_ = depth_ + 1;
  if (result == nullptr || !inner.Bind(*helper->Parameters()[0], path)) return {};
  return inner.Read(*result, truth);
}

std::optional<TestReader::Found> TestReader::ReadComparison(const Node& test, size_t side,
                                                            bool truth) {
  const std::optional<Test> kind = TestOf(test.token, side);
  const Node& operand = *test.children[side];
  const Node& other = *test.children[1 - side];
  const bool of_type = operand.is(Kind::kUnary) && operand.token == "typeof";
  const std::optional<Path> path = PathOf(of_type ? operand.Operand() : operand);
  if (!kind || !path) return std::nullopt;
  Condition condition = {.kind = *kind, .path = *path, .negated = (test.token[0] == '!') == truth};
  const std::optional<Value> constant = ConstantOf(other);
  if (!constant) return of_type ? std::nullopt : ReadChoice(condition, other);
  const bool orders = *kind >= Test::kLess;
  if (orders && (of_type || !constant->is(Value::Kind::kNumber))) return std::nullopt;
  if (of_type && !constant->is(Value::Kind::kString)) return std::nullopt;
  if (of_type) condition.kind = Test::kTypeOf;
  condition.constant = *constant;
  return Found{condition, true};
}

// As in `event.name === STEPS[state.step]`, where the other side has a few known values.
std::optional<TestReader::Found> TestReader::ReadChoice(const Condition& equality,
                                                        const Node& other) {
  if (equality.kind >= Test::kLess || equality.negated || !IsInertPrimitive(other)) return {};
  const Values values = ValuesOf(other);
  if (values.empty() || (values.open & ~kNullish) != 0) return std::nullopt;
  Condition any = {.kind = Test::kAny};
  const auto add = [&](Value value) {
    any.parts.emplace_back(equality).constant = std::move(value);
  };
  for (const Constant* constant : values.constants) add(ToValue(*constant));
  if (values.MayBe(kUndefined)) add({});
  if (values.MayBe(kNull)) add(Value::Null());
  return Found{any, false};
}

}  // namespace quern::optimize
