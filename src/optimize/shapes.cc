// The shape of each expression and what its user makes of it, given the shapes of the variables.
#include "optimize/shapes.h"

#include <algorithm>

#include "base/text.h"
#include "optimize/dominance.h"
#include "optimize/library.h"
#include "optimize/rewrite.h"

namespace quern::optimize {
namespace {

using Form = Shape::Form;

bool IsLogical(const Node& node) {
  return node.is(Kind::kBinary) && IsAmong(node.token, "&& || ??");
}

// Whether only the truth of its value matters, if that.
bool IsTested(const Node& node) {
  const Node& user = *node.parent;
  if (node.role == Role::kCondition || user.is(Kind::kExpressionStatement)) return true;
  if (user.is(Kind::kUnary)) return user.token == "!";
  return IsLogical(user) && (IsTested(user) || (user.token == "&&" && node.role == Role::kLeft));
}

bool IsRead(const Node& member) {
  return member.is(Kind::kMember) && member.role != Role::kCallee && !IsTarget(member);
}

// Whether a ?. before it would also skip the link after it.
bool IsContinued(const Node& member) {
  return member.role == Role::kObject && !member.parent->optional;
}

}  // namespace

Shape Join(const Shape& a, const Shape& b) {
  if (a == b || b.is(Form::kUnseen)) return a;
  if (a.is(Form::kUnseen)) return b;
  // Only a handle is checked before it is used.
  if (a.is(Form::kNullish) && b.is(Form::kHandle)) return b;
  if (b.is(Form::kNullish) && a.is(Form::kHandle)) return a;
  return {Form::kOther};
}

Shape Shapes::Of(const Node& expression) const {
  interpreter_.heap().Charge(1);
  switch (expression.kind) {
    case Kind::kNull:
      return {Form::kNullish};
    case Kind::kIdentifier: {
      const Variable& variable = *expression.variable;
      if (variable.writes.empty() && (variable.name == "undefined" || IsLocal(variable))) {
        return {Form::kNullish};
      }
      if (!IsLocal(variable)) return {Form::kOther};
      const auto found = variables_.find(&variable);
      return found == variables_.end() ? Shape() : found->second;
    }
    case Kind::kMember:
      return OfMember(expression);
    case Kind::kAssignment: {
      const Node& target = expression.Get(Role::kLeft);
      return target.is(Kind::kIdentifier) ? Of(target) : Shape{Form::kOther};
    }
    case Kind::kBinary:
    case Kind::kConditional:
      return OfChoice(expression);
    default: {
      const std::optional<ListCall> call = AsListCall(expression);
      if (!call || call->result == ListCall::Result::kOther) return {Form::kOther};
      const Shape list = Of(*call->list);
      if (list.is(Form::kUnseen)) return {};
      if (!list.is(Form::kList) || !TakesHandles(*call)) return {Form::kOther};
      return {call->result == ListCall::Result::kItem ? Form::kHandle : Form::kList};
    }
  }
}

Shape Shapes::OfMember(const Node& member) const {
  if (!IsRead(member)) return {Form::kOther};
  const Shape object = Of(member.Get(Role::kObject));
  const Node& key = member.Get(Role::kKey);
  if (object.is(Form::kUnseen)) return {};
  if (object.is(Form::kList) && IsIndex(key)) return {Form::kHandle};
  if (!object.is(Form::kHandle) || member.optional) return {Form::kOther};
  std::optional<Path> path = StepAt(object.path, StaticName(key).value_or(""));
  return path ? Shape{Form::kHandle, std::move(*path)} : Shape{Form::kOther};
}

Shape Shapes::OfChoice(const Node& choice) const {
  if (choice.is(Kind::kBinary) && !IsLogical(choice)) return {Form::kOther};
  const size_t count = choice.children.size();
  const Shape first = Of(*choice.children[count - 2]);
  if (first.is(Form::kOther) || first.is(Form::kList)) return {Form::kOther};
  const Shape second = Of(*choice.children[count - 1]);
  if (second.is(Form::kList)) return {Form::kOther};
  return Join(choice.token == "&&" ? Shape{Form::kNullish} : first, second);
}

bool Shapes::IsIndex(const Node& key) const {
  if (key.is(Kind::kName)) return false;
  if (ValuesOf(key).IsOnly(kNumber | kNullish)) return true;
  if (!key.is(Kind::kIdentifier)) return false;
  const std::vector<const Node*>& writes = key.variable->writes;
  return std::ranges::any_of(writes, [&](const Node* write) {
    const Node& loop = *write->parent;
    if (!loop.is(Kind::kForIn) || loop.function != key.function) return false;
    const Node& body = loop.Get(Role::kBody);
    const auto interferes = [&](const Node* other) {
      return IsInside(*other) && (body.Contains(*other) || other->function != key.function);
    };
    return body.Contains(key) && std::ranges::none_of(writes, interferes) && Counts(loop);
  });
}

bool Shapes::Counts(const Node& loop) const {
  const Node& name = loop.Get(Role::kLeft);
  const Node& list = loop.Get(Role::kRight);
  // A loop over an array also meets the methods that the script has added.
  return name.is(Kind::kIdentifier) && IsLocal(*name.variable) && list.is(Kind::kIdentifier) &&
         Of(list).is(Form::kList) && interpreter_.script().added_methods().empty() &&
         std::ranges::all_of(name.variable->reads, [this](const Node* read) {
           return !IsInside(*read) || (read->role == Role::kKey && read->parent->is(Kind::kMember));
         });
}

bool Shapes::KeepsHandles(const Node& expression) const {
  const Node& user = *expression.parent;
  if (IsTarget(expression) || expression.role == Role::kName || IsTested(expression)) return true;
  const Shape shape = Of(expression);
  switch (user.kind) {
    case Kind::kMember:
      return expression.role == Role::kObject && MemberKeepsHandles(user, shape);
    case Kind::kDeclarator: {
      const Node& target = user.Get(Role::kName);
      if (target.is(Kind::kIdentifier)) return Of(target) == shape;
      return shape.is(Form::kHandle) && Splits(target, shape.path);
    }
    case Kind::kAssignment:
    case Kind::kConditional:
      return Of(user) == shape;
    case Kind::kBinary:
      return shape.is(Form::kHandle) && OperandKeepsHandles(expression);
    case Kind::kForIn:
    case Kind::kForOf:
      return shape.is(Form::kList) && !user.suspends;
    case Kind::kList:
      return ArgumentKeepsHandles(expression);
    default:
      return false;
  }
}

bool Shapes::OperandKeepsHandles(const Node& operand) const {
  const Node& user = *operand.parent;
  if (IsLogical(user)) return Of(user).is(Form::kHandle);

  const Shape shape = Of(operand);
  const Shape other = Of(user.Get(operand.role == Role::kLeft ? Role::kRight : Role::kLeft));
  return IsAmong(user.token, "== != === !==") && (other.is(Form::kNullish) || other == shape);
}

bool Shapes::MemberKeepsHandles(const Node& member, const Shape& object) const {
  if (object.is(Form::kHandle)) {
    return OfMember(member).is(Form::kHandle) || AsColumnRead(member) ||
           (member.optional && member.role == Role::kObject && AsColumnRead(*member.parent));
  }
  if (member.role == Role::kCallee) return AsHandleCall(*member.parent).has_value();
  return IsRead(member) && (IsMember(member, "length") || IsIndex(member.Get(Role::kKey)));
}

bool Shapes::ArgumentKeepsHandles(const Node& argument) const {
  const Node& call = *argument.parent->parent;
  if (const std::optional<ListCall> list_call = AsHandleCall(call)) {
    return list_call->list == &argument;
  }
  const Node* function = call.is(Kind::kCall) ? FunctionAt(call.Get(Role::kCallee)) : nullptr;
  const std::vector<Node*>& arguments = argument.parent->children;
  const size_t index = std::ranges::find(arguments, &argument) - arguments.begin();
  return function != nullptr && Supplied(*function, index) == Of(argument) &&
         std::ranges::count(arguments, Kind::kSpread, &Node::kind) == 0;
}

std::optional<ColumnRead> Shapes::AsColumnRead(const Node& member) const {
  if (!IsRead(member)) return std::nullopt;
  const Node& object = member.Get(Role::kObject);
  std::optional<ColumnRead> read = ColumnUnder(object, member.Get(Role::kKey));
  if (read) read->optional = member.optional;
  const bool in_parentheses = member.begin() != object.begin();
  if (!read && object.optional && !in_parentheses && IsMember(object, "properties")) {
    const Node& record = object.Get(Role::kObject);
    const Shape shape = Of(record);
    const auto properties =
        shape.is(Form::kHandle) ? StepAt(shape.path, "properties") : std::nullopt;
    const std::optional<std::string> name = StaticName(member.Get(Role::kKey));
    const auto column = properties && name ? ColumnAt(*properties, *name) : std::nullopt;
    if (column) read = {.handle = &record, .path = *column, .optional = true};
  }
  // A name is not worked out once ?. has met a nullish value.
  return read && read->optional && (IsContinued(member) || read->key != nullptr) ? std::nullopt
                                                                                 : read;
}

std::optional<ColumnRead> Shapes::ColumnUnder(const Node& object, const Node& key) const {
  const Shape shape = Of(object);
  if (!shape.is(Form::kHandle)) return std::nullopt;
  if (const std::optional<std::string> name = ConstantText(key)) {
    const std::optional<Path> column = ColumnAt(shape.path, *name);
    return column ? std::optional(ColumnRead{&object, *column}) : std::nullopt;
  }
  const Usage* usage = UsageAt(shape.path);
  if (shape.path.empty() || shape.path.back() != "properties" || usage == nullptr || usage->whole) {
    return std::nullopt;
  }
  return ColumnRead{&object, shape.path, &key};
}

std::optional<ListCall> Shapes::AsHandleCall(const Node& call) const {
  const std::optional<ListCall> list_call = AsListCall(call);
  const bool fits = list_call && Of(*list_call->list).is(Form::kList) && TakesHandles(*list_call);
  return fits ? list_call : std::nullopt;
}

bool Shapes::TakesHandles(const ListCall& call) const {
  if (call.visitor == nullptr) return true;
  if (call.visitor->is(Kind::kString)) {
    return ColumnAt({}, StaticName(*call.visitor).value_or("")).has_value();
  }
  // The parameter after the index would get the list itself.
  const Node* function = FunctionAt(*call.visitor);
  if (function == nullptr || function->Parameters().size() > call.first_item + 2) return false;
  for (size_t index = 0; index < function->Parameters().size(); ++index) {
    const Shape taken = Join(Supplied(*function, index), {Form::kHandle});
    if (call.GivesItemTo(index) && taken.is(Form::kOther)) return false;
  }
  return true;
}

bool Shapes::Splits(const Node& pattern, const Path& path) const {
  return pattern.is(Kind::kObjectPattern) && !pattern.children.empty() &&
         std::ranges::all_of(pattern.children, [&](const Node* property) {
           if (property->is(Kind::kSpread)) return false;
           const std::optional<std::string> name = StaticName(KeyOf(*property));
           const auto same_name = [&name](const Node* other) {
             return !other->is(Kind::kSpread) && StaticName(KeyOf(*other)) == name;
           };
           return name && !IsInherited(*name) && (ColumnAt(path, *name) || StepAt(path, *name)) &&
                  std::ranges::count_if(pattern.children, same_name) == 1;
         });
}

std::optional<Path> Shapes::ColumnAt(Path path, const std::string& name) const {
  const bool in_properties = !path.empty() && path.back() == "properties";
  const bool is_field =
      IsAmong(name, items_ == Items::kJoinRows && path.empty()
                        ? "distinct_id"
                        : "name distinct_id labels time sampling_factor dataset last_seen");
  if (in_properties || items_ == Items::kMappedFields ? IsInherited(name) : !is_field)
    return std::nullopt;
  path.push_back(name);
  return UsageAt(path) != nullptr ? std::optional(path) : std::nullopt;
}

std::optional<Path> Shapes::StepAt(Path path, const std::string& name) const {
  if (!path.empty() && path.back() == "properties") return std::nullopt;
  const bool is_row = items_ == Items::kJoinRows && path.empty();
  if (items_ == Items::kMappedFields || !IsAmong(name, is_row ? "event user" : "properties")) {
    return std::nullopt;
  }
  path.push_back(name);
  return UsageAt(path) != nullptr ? std::optional(path) : std::nullopt;
}

const Usage* Shapes::UsageAt(const Path& path) const {
  const Usage* usage = &input_;
  for (const std::string& name : path) {
    if (usage->whole) break;
    const auto member = usage->members.find(name);
    if (member == usage->members.end()) return nullptr;
    usage = &member->second;
  }
  return usage;
}

Values Shapes::ValuesOf(const Node& expression) const {
  const auto [place, added] = values_.try_emplace(&expression);
  if (added) place->second = ValuesIn(interpreter_, slot_, expression);
  return place->second;
}

std::optional<std::string> Shapes::ConstantText(const Node& expression) const {
  if (!expression.is(Kind::kIdentifier)) return StaticName(expression);
  const Constant* constant = ValuesOf(expression).AsConstant();
  if (constant == nullptr || constant->number || expression.variable->writes.size() != 1 ||
      expression.variable->binding == Variable::Binding::kUndeclared) {
    return std::nullopt;
  }
  // A local may be read before its declaration, which throws.
  if (expression.variable->binding == Variable::Binding::kLexical &&
      IsLocal(*expression.variable) && !IsAssignedAt(expression)) {
    return std::nullopt;
  }
  return constant->text;
}

}  // namespace quern::optimize
