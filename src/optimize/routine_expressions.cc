#include <algorithm>

#include "optimize/library.h"
#include "optimize/literals.h"
#include "optimize/loops.h"
#include "optimize/routine_reader.h"

namespace quern::optimize {
namespace {

using Op = Routine::Op::Kind;

std::optional<Op> BinaryOperator(std::string_view token) {
  static const std::map<std::string_view, Op> kOperators = {{"&&", Op::kAnd},
                                                            {"||", Op::kOr},
                                                            {"??", Op::kCoalesce},
                                                            {"==", Op::kEqual},
                                                            {"!=", Op::kEqual},
                                                            {"===", Op::kStrictEqual},
                                                            {"!==", Op::kStrictEqual},
                                                            {"<", Op::kLess},
                                                            {"<=", Op::kLessOrEqual},
                                                            {">", Op::kGreater},
                                                            {">=", Op::kGreaterOrEqual},
                                                            {"+", Op::kAdd},
                                                            {"-", Op::kSubtract},
                                                            {"*", Op::kMultiply},
                                                            {"/", Op::kDivide},
                                                            {"%", Op::kRemainder}};
  const auto found = kOperators.find(token);
  return found == kOperators.end() ? std::nullopt : std::optional(found->second);
}

// The variable under members whose names are spelled out, or null.
const Node* RootOf(const Node& node) {
  if (node.is(Kind::kIdentifier)) return &node;
  return node.is(Kind::kMember) && StaticName(node.Get(Role::kKey)) ? RootOf(node.Operand())
                                                                    : nullptr;
}

}  // namespace

RoutineReader::Id RoutineReader::ReadExpression(const Node& node) {
  if (const auto part = parts_.find(&node); part != parts_.end()) {
    const Id operand = ReadExpression(*part->second.operand);
    routine_.functions.push_back(part->second.function);
    return Add(Op::kCall, {operand}, routine_.functions.size() - 1);
  }
  if (const Node* root = RootOf(node); root != nullptr && !IsLocal(*root->variable)) {
    return ReadOuter(*root, std::string(node.text));
  }
  switch (node.kind) {
    case Kind::kNull:
      return Constant(Value::Null());
    case Kind::kBoolean:
      return Constant(Value::Bool(node.text == "true"));
    case Kind::kNumber:
      if (const auto number = NumberLiteral(node.text)) return Constant(Value::Number(*number));
      break;
    case Kind::kString:
      if (const auto text = StringLiteral(node.text)) return Constant(Value::String(*text));
      break;
    case Kind::kArray: {
      Value::Array items;
      for (const Node* item : node.children) {
        const Id id = ReadExpression(*item);
        if (routine_.ops[id].kind != Op::kConstant || item->is(Kind::kArray)) throw Unfit{item};
        items.push_back(routine_.ops[id].constant);
      }
      return Constant(Value::MakeArray(std::move(items)));
    }
    case Kind::kIdentifier:
      if (ObjectAt(node) != nullptr) break;
      return Get(PlaceOf(node).index);
    case Kind::kMember:
      return ReadMember(node);
    case Kind::kCall:
      return ReadCall(node);
    case Kind::kUnary:
      return ReadUnary(node);
    case Kind::kBinary:
      return ReadBinary(node);
    case Kind::kAssignment:
      return ReadAssignment(node);
    case Kind::kUpdate:
      return ReadUpdate(node);
    case Kind::kConditional:
    case Kind::kSequence: {
      const Id id = Add(node.is(Kind::kSequence) ? Op::kSequence : Op::kIf);
      for (const Node* child : node.children) Append(id, ReadExpression(*child));
      return id;
    }
    default:
      break;
  }
  throw Unfit{&node};
}

RoutineReader::Id RoutineReader::ReadOuter(const Node& root, const std::string& text) {
  const Node& place = callback_.Get(Role::kBody);
  if (interpreter_.script().scopes().Find(root.text, place) != root.variable) {
    throw Unfit{&root};
  }
  outer_is_global_ = outer_is_global_ && root.variable->scope->is(Kind::kProgram);
  const size_t index = std::ranges::find(outer_, text) - outer_.begin();
  if (index == outer_.size()) outer_.push_back(text);
  return Add(Op::kOuter, {}, index);
}

RoutineReader::Id RoutineReader::ReadKey(const Node& member) {
  const Node& key = member.Get(Role::kKey);
  return key.is(Kind::kName) ? Constant(Value::String(key.text)) : ReadExpression(key);
}

RoutineReader::Id RoutineReader::ReadMember(const Node& member) {
  const Node& owner = member.Operand();
  if (IsMember(member, "length")) {
    if (const std::optional<Id> length = ReadLength(owner)) return *length;
  }
  if (IsItems(owner)) {
    const Node* indexing = LoopThatIndexes(member);
    const auto loop = std::ranges::find(loops_, indexing, &Loop::node);
    if (loop != loops_.end() && loop->item) return Get(*loop->item);
    return Add(Op::kItemAt, {ReadKey(member)});
  }
  if (Place* object = ObjectAt(owner)) {
    if (!IsMapAccess(*object, member)) return Get(FieldOf(*object, member).index);
    const uint32_t map = MapOf(*object, member);
    return Add(Op::kLookUp, {ReadKey(member)}, map);
  }
  if (!member.optional) return Add(Op::kMember, {ReadExpression(owner), ReadKey(member)});
  // It would also skip the links after it.
  if (member.role == Role::kObject && !member.parent->optional) throw Unfit{&member};
  const uint32_t held = NewVariable().index;
  const Id absent = Add(Op::kEqual, {Set(held, ReadExpression(owner)), Constant({})});
  return Add(Op::kIf, {absent, Constant({}), Add(Op::kMember, {Get(held), ReadKey(member)})});
}

RoutineReader::Id RoutineReader::ReadBinary(const Node& node) {
  const Node& left = node.Get(Role::kLeft);
  const Node& right = node.Get(Role::kRight);
  if (Place* object = node.token == "in" ? ObjectAt(right) : nullptr) {
    const uint32_t map = MapOf(*object, node);
    return Add(Op::kHas, {ReadExpression(left)}, map);
  }
  const std::optional<Op> kind = BinaryOperator(node.token);
  if (!kind) throw Unfit{&node};
  const Id result = Add(*kind, {ReadExpression(left), ReadExpression(right)});
  return node.token.front() == '!' ? Add(Op::kNot, {result}) : result;
}

RoutineReader::Id RoutineReader::ReadUnary(const Node& node) {
  if (!IsAmong(node.token, "! - + typeof void")) throw Unfit{&node};
  const Id operand = ReadExpression(node.Operand());
  if (node.token == "void") return Sequence({operand, Constant({})});
  return Add(node.token == "!"   ? Op::kNot
             : node.token == "-" ? Op::kNegate
             : node.token == "+" ? Op::kToNumber
                                 : Op::kTypeOf,
             {operand});
}

RoutineReader::Id RoutineReader::Assign(const Node& node, Id value) {
  const Target target = TargetOf(node);
  return Sequence({target.before, target.set(value)});
}

RoutineReader::Id RoutineReader::ReadAssignment(const Node& node) {
  const Node& left = node.Get(Role::kLeft);
  const Id value = ReadExpression(node.Get(Role::kRight));
  if (node.token == "=") return Assign(left, value);
  const std::optional<Op> kind = BinaryOperator(node.token.substr(0, node.token.size() - 1));
  if (!kind) throw Unfit{&node};
  const Target target = TargetOf(left);
  const bool logical = *kind <= Op::kCoalesce;
  return Sequence({target.before, logical ? Add(*kind, {target.get(), target.set(value)})
                                          : target.set(Add(*kind, {target.get(), value}))});
}

RoutineReader::Id RoutineReader::ReadUpdate(const Node& node) {
  const Target target = TargetOf(node.Operand());
  const Id step = Constant(Value::Number(node.token == "++" ? 1 : -1));
  if (node.text.starts_with(node.token) || node.parent->is(Kind::kExpressionStatement)) {
    return Sequence({target.before, target.set(Add(Op::kAdd, {target.get(), step}))});
  }
  const uint32_t old = NewVariable().index;
  return Sequence({target.before, Set(old, Add(Op::kToNumber, {target.get()})),
                   target.set(Add(Op::kAdd, {Get(old), step})), Get(old)});
}

}  // namespace quern::optimize
