// EvaluateSelector. An operand of the wrong type gives undefined, so no record can fail a query.

#include <algorithm>
#include <cmath>
#include <compare>
#include <optional>

#include "base/datetime.h"
#include "plan/casts.h"
#include "plan/selector.h"

namespace quern {
namespace {

using Op = SelectorNode::Op;
using Kind = Value::Kind;

bool Both(Kind kind, const Value& a, const Value& b) { return a.is(kind) && b.is(kind); }

bool Equal(const Value& a, const Value& b) {
  if (a.kind() != b.kind()) return false;
  if (a.is(Kind::kNumber)) return a.number() == b.number();
  if (a.is(Kind::kArray)) return std::ranges::equal(a.items(), b.items(), Equal);
  if (!a.is(Kind::kObject)) return a == b;
  return a.fields().size() == b.fields().size() &&
         std::ranges::all_of(a.fields(), [&](const auto& field) {
           return Equal(field.second, b.Member(field.first));
         });
}

// A datetime, or the text of a date or a datetime, as a datetime.
Value AsDate(const Value& value) {
  if (value.is(Kind::kDate)) return value;
  if (!value.is(Kind::kString)) return {};
  std::optional<int64_t> time = ParseDateTime(value.text());
  if (!time) time = ParseDate(value.text());
  return time ? Value::Date(static_cast<double>(*time)) : Value();
}

std::partial_ordering Order(const Value& a, const Value& b) {
  if (Both(Kind::kNumber, a, b)) return a.number() <=> b.number();
  // The bytes of UTF-8 are in the order of code points.
  if (Both(Kind::kString, a, b)) return a.text() <=> b.text();
  const Value first = AsDate(a);
  const Value second = AsDate(b);
  if (Both(Kind::kDate, first, second)) return first.number() <=> second.number();
  return std::partial_ordering::unordered;
}

Value Compare(Op op, const Value& a, const Value& b) {
  const std::partial_ordering order = Order(a, b);
  if (order == std::partial_ordering::unordered) return {};
  if (std::is_eq(order)) return Value::Bool(op == Op::kLessOrEqual || op == Op::kGreaterOrEqual);
  return Value::Bool(std::is_lt(order) == (op == Op::kLess || op == Op::kLessOrEqual));
}

Value Contains(const Value& whole, const Value& part) {
  if (Both(Kind::kString, whole, part)) {
    return Value::Bool(whole.text().find(part.text()) != std::string::npos);
  }
  if (!whole.is(Kind::kArray)) return {};
  return Value::Bool(
      std::ranges::any_of(whole.items(), [&](const Value& item) { return Equal(item, part); }));
}

Value Calculate(Op op, double a, double b) {
  if (op == Op::kAdd) return Value::Number(a + b);
  if (op == Op::kSubtract) return Value::Number(a - b);
  if (op == Op::kMultiply) return Value::Number(a * b);
  if (b == 0) return {};
  return Value::Number(op == Op::kDivide ? a / b : std::fmod(a, b));
}

Value Calculate(Op op, double a) {
  if (op == Op::kNegate) return Value::Number(-a);
  if (op == Op::kFloor) return Value::Number(std::floor(a));
  if (op == Op::kCeil) return Value::Number(std::ceil(a));
  if (op == Op::kRound) return Value::Number(std::round(a));
  constexpr double kLastDateSeconds = 8.64e12;
  return std::abs(a) <= kLastDateSeconds ? Value::Date(std::round(a * 1000)) : Value();
}

Value Unary(Op op, const Value& a) {
  switch (op) {
    case Op::kNot:
      if (a.is(Kind::kUndefined)) return Value::Bool(true);
      return a.is(Kind::kBool) ? Value::Bool(!a.boolean()) : Value();
    case Op::kString:
      return CastToString(a);
    case Op::kNumber:
      return CastToNumber(a);
    case Op::kBoolean:
      return Value::Bool(CastToBoolean(a));
    case Op::kDefined:
      return Value::Bool(!a.nullish());
    default:
      if (a.is(Kind::kNumber)) return Calculate(op, a.number());
      return op == Op::kDateTime ? AsDate(a) : Value();
  }
}

Value Binary(Op op, const Value& a, const Value& b) {
  switch (op) {
    case Op::kIndex:
      if (b.is(Kind::kString)) return a.Member(b.text());
      return b.is(Kind::kNumber) ? a.Member(CastToString(b).text()) : Value();
    case Op::kEqual:
    case Op::kNotEqual:
      return Value::Bool(Equal(a, b) == (op == Op::kEqual));
    case Op::kLess:
    case Op::kLessOrEqual:
    case Op::kGreater:
    case Op::kGreaterOrEqual:
      return Compare(op, a, b);
    case Op::kIn:
      return Contains(b, a);
    case Op::kHasPrefix:
      return Both(Kind::kString, a, b) ? Value::Bool(a.text().starts_with(b.text())) : Value();
    case Op::kHasSuffix:
      return Both(Kind::kString, a, b) ? Value::Bool(a.text().ends_with(b.text())) : Value();
    case Op::kString:
    case Op::kNumber:
    case Op::kBoolean: {
      const Value cast = Unary(op, a);
      return a.nullish() || cast.nullish() ? b : cast;
    }
    default:
      if (op == Op::kAdd && Both(Kind::kString, a, b)) return Value::String(a.text() + b.text());
      return Both(Kind::kNumber, a, b) ? Calculate(op, a.number(), b.number()) : Value();
  }
}

class Evaluator {
 public:
  explicit Evaluator(std::span<const Value> inputs) : inputs_(inputs) {}

  Value Evaluate(const SelectorNode& node) {
    const std::vector<SelectorNode>& operands = node.operands;
    const auto holds = [this](const SelectorNode& test) { return CastToBoolean(Evaluate(test)); };
    switch (node.op) {
      case Op::kConstant:
        return node.constant;
      case Op::kInput:
        return inputs_[node.index].Parsed();
      case Op::kVariable:
        return variables_[node.index];
      case Op::kList:
        return List(operands);
      case Op::kOr:
        return Value::Bool(std::ranges::any_of(operands, holds));
      case Op::kAnd:
        return Value::Bool(std::ranges::all_of(operands, holds));
      case Op::kAny:
        return Value::Bool(Any(Evaluate(operands[0]), operands[1]));
      case Op::kIndex:
        // An object of all the properties may hold nested values as JSON text.
        return Binary(node.op, Evaluate(operands[0]), Evaluate(operands[1])).Parsed();
      default:
        if (operands.size() == 1) return Unary(node.op, Evaluate(operands[0]));
        return Binary(node.op, Evaluate(operands[0]), Evaluate(operands[1]));
    }
  }

 private:
  Value List(std::span<const SelectorNode> nodes) {
    Value::Array items;
    items.reserve(nodes.size());
    for (const SelectorNode& node : nodes) items.push_back(Evaluate(node));
    return Value::MakeArray(std::move(items));
  }

  bool Any(const Value& list, const SelectorNode& test) {
    if (!list.is(Kind::kArray)) return false;
    return std::ranges::any_of(list.items(), [&](const Value& item) {
      variables_.push_back(item);
      const bool passes = CastToBoolean(Evaluate(test));
      variables_.pop_back();
      return passes;
    });
  }

  std::span<const Value> inputs_;
  std::vector<Value> variables_;
};

}  // namespace

Value EvaluateSelector(const SelectorNode& node, std::span<const Value> inputs) {
  return Evaluator(inputs).Evaluate(node);
}

}  // namespace quern
