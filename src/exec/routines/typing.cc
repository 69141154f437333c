#include "exec/routines/typing.h"

#include "base/text.h"

namespace quern {
namespace {

using Kind = Routine::Op::Kind;
using enum ValueType::Bits;

}  // namespace

ValueType ValueType::Of(const Value& value) {
  static constexpr auto kBits =
      std::to_array({kUndefined, kNull, kBoolean, kNumber, kOther, kString});
  const auto kind = static_cast<size_t>(value.kind());
  return {kind < kBits.size() ? kBits.at(kind) : kOther};
}

ValueType ValueType::Of(const Routine::Function& function) {
  return {(function.gives_booleans ? kBoolean : 0) | (function.gives_numbers ? kNumber : 0) |
          (function.gives_strings ? kString : 0) | (function.gives_nullish ? kNullish : 0)};
}

ValueType ValueType::operator|(const ValueType& other) const {
  ValueType both{bits | other.bits, record != nullptr ? record : other.record};
  if (both.may_be(kRecord) &&
      (both.may_be(kString) || (other.record != nullptr && other.record != both.record))) {
    both.bits |= kOther;
  }
  return both;
}

RoutineTypes::RoutineTypes(const Context& context, const Routine& routine, Shape record,
                           Value::Array outer)
    : context_(context),
      routine_(routine),
      record_(std::move(record)),
      outer_(std::move(outer)),
      ops_(routine.ops.size()),
      variables_(routine.variables),
      maps_(routine.map_stores.size()) {
  do {
    Infer(routine.body);
  } while (std::exchange(widened_, false));
}

const Value* RoutineTypes::ConstantOf(uint32_t op) const {
  const Routine::Op& found = routine_.ops[op];
  if (found.kind == Kind::kOuter) return &outer_.at(found.index);
  return found.kind == Kind::kConstant ? &found.constant : nullptr;
}

const Shape* RoutineTypes::PartOf(const Routine::Op& member) const {
  const ValueType& owner = of(member.operands[0]);
  const Value* name = ConstantOf(member.operands[1]);
  if (owner.record == nullptr || owner.record->guessed || !owner.is_only(kRecord | kNullish) ||
      name == nullptr || !name->is(Value::Kind::kString) || IsInherited(name->text())) {
    return nullptr;
  }
  const auto [place, added] = parts_.try_emplace({owner.record, name->text()});
  if (added) place->second = context_.projector().Member(*owner.record, name->text());
  return &place->second;
}

void RoutineTypes::Widen(ValueType& type, const ValueType& added) {
  const ValueType wider = type | added;
  widened_ |= std::exchange(type, wider) != wider;
}

ValueType RoutineTypes::OfPart(const Shape& part) {
  if (part.is(Shape::Kind::kConstant)) return ValueType::Of(part.constant);
  if (part.is(Shape::Kind::kOptional))
    return OfPart(part.children[0]) | ValueType::Of(part.constant);
  if (part.is(Shape::Kind::kObject) || part.is(Shape::Kind::kProperties)) return {kRecord, &part};
  if (!part.is(Shape::Kind::kColumn) || (part.holds & (kObjects | kLooseStrings | kScript)) != 0) {
    return {kOther};
  }
  const bool strings = part.dictionary != nullptr && part.dictionary->size() > 0;
  if (strings) dictionaries_.insert(part.dictionary);
  return {(strings ? kString : 0) | ((part.holds & kStrings) != 0 ? kNullish : 0) |
          ((part.holds & kBooleans) != 0 ? kBoolean : 0) |
          ((part.holds & kNumbers) != 0 ? kNumber : 0)};
}

ValueType RoutineTypes::Infer(uint32_t op) {
  for (const uint32_t operand : routine_.ops[op].operands) Infer(operand);
  const Value* constant = ConstantOf(op);
  return ops_[op] = constant != nullptr ? ValueType::Of(*constant) : Combine(routine_.ops[op]);
}

ValueType RoutineTypes::Combine(const Routine::Op& op) {
  const auto operand = [&](size_t i) { return of(op.operands[i]); };
  if (op.kind >= Kind::kLookUp && op.kind <= Kind::kStore) Widen(maps_[op.index].keys, operand(0));
  switch (op.kind) {
    case Kind::kGet:
      return variables_[op.index];
    case Kind::kSet:
      Widen(variables_[op.index], operand(0));
      return operand(0);
    case Kind::kSequence:
      return op.operands.empty() ? ValueType{kUndefined} : of(op.operands.back());
    case Kind::kIf:
      return operand(1) | operand(2);
    case Kind::kFirstItem:
    case Kind::kNextItem:
      return {kRecord, &record_};
    case Kind::kItemAt:
      return {kRecord | kUndefined, &record_};
    case Kind::kMember: {
      if (const Shape* part = PartOf(op)) return OfPart(*part);
      const Value* list = ConstantOf(op.operands[0]);
      if (list == nullptr || !list->is(Value::Kind::kArray)) return {};
      ValueType type{kUndefined};
      for (const Value& item : list->items()) type = type | ValueType::Of(item);
      return type;
    }
    case Kind::kCall:
      return ValueType::Of(routine_.functions[op.index]);
    case Kind::kLookUp:
      return maps_[op.index].values | ValueType{kUndefined};
    case Kind::kStore:
      Widen(maps_[op.index].values, operand(1));
      return operand(1);
    case Kind::kAnd:
      return operand(0).Without(kRecord) | operand(1);
    case Kind::kOr:
    case Kind::kCoalesce:
      return operand(0).Without(kNullish) | operand(1);
    case Kind::kTypeOf:
      return {kString};
    case Kind::kIsFirstCall:
    case Kind::kIsItem:
    case Kind::kHas:
      return {kBoolean};
    case Kind::kCount:
    case Kind::kIndexOf:
    case Kind::kSize:
      return {kNumber};
    default:
      return {op.kind >= Kind::kAdd ? kNumber : op.kind >= Kind::kNot ? kBoolean : kUndefined};
  }
}

}  // namespace quern
