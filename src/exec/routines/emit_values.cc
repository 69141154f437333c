// The code that puts a routine's values on the stack.
#include <bit>
#include <cmath>

#include "exec/routines/emitter.h"

namespace quern {
namespace {

using enum Wasm::Code;
using enum ValueType::Bits;

constexpr auto kFlip = static_cast<int64_t>(kBoxFlip);

}  // namespace

Wasm::Type RoutineEmitter::FormOf(const ValueType& type) {
  if (!type.may_be(kNumber)) return Wasm::kI32;
  return type.is_only(kNumber) ? Wasm::kF64 : Wasm::kI64;
}

// Requires that the value fits.
void RoutineEmitter::Convert(Wasm::Type from, Wasm::Type to) {
  if (from == to) return;
  if (from == Wasm::kI32) wasm_.Do(kI64FromI32);
  if (from == Wasm::kF64) wasm_.Do(kBitsOfF64).I64(kFlip).Do(kI64Xor);
  if (to == Wasm::kI32) wasm_.Do(kI32FromI64);
  if (to == Wasm::kF64) wasm_.I64(kFlip).Do(kI64Xor, kF64OfBits);
}

void RoutineEmitter::Push(Id id, Wasm::Type form) { Convert(PushAny(id), form); }

void RoutineEmitter::Push(const Held& held, Wasm::Type form) {
  wasm_.Get(held.local);
  Convert(FormOf(held.type), form);
}

RoutineEmitter::Held RoutineEmitter::Keep(const ValueType& type) {
  const Held held{wasm_.NewLocal(FormOf(type)), type};
  wasm_.Set(held.local);
  return held;
}

RoutineEmitter::Held RoutineEmitter::Hold(Id id) {
  Push(id, FormOf(types_.of(id)));
  return Keep(types_.of(id));
}

uint64_t Box(const Value& value, StringCodes& strings) {
  if (!value.is(Value::Kind::kNumber)) return strings.Of(value);
  return std::bit_cast<uint64_t>(std::isnan(value.number()) ? std::nan("") : value.number()) ^
         kBoxFlip;
}

void RoutineEmitter::PushConstant(const Value& value) {
  wasm_.I64(static_cast<int64_t>(Box(value, strings_)));
  Convert(Wasm::kI64, FormOf(ValueType::Of(value)));
}

Wasm::Type RoutineEmitter::PushAny(Id id) {
  const Op& op = Enter(id);
  const Wasm::Type form = FormOf(types_.of(id));
  if (types_.of(id).may_be(kOther))
    Refuse("a value may be an array, an object, a date or rare text");
  if (const Value* constant = types_.ConstantOf(id)) {
    PushConstant(*constant);
    return form;
  }
  switch (op.kind) {
    case Kind::kSet: {
      const Held value = Hold(op.operands[0]);
      Push(value, FormOf(variables_[op.index].type));
      wasm_.Set(variables_[op.index].local).Get(value.local);
      return form;
    }
    case Kind::kGet:
      wasm_.Get(variables_[op.index].local);
      return form;
    case Kind::kSequence:
      if (op.operands.empty()) break;
      for (const Id step : std::span(op.operands).first(op.operands.size() - 1)) Run(step);
      return PushAny(op.operands.back());
    case Kind::kBlock:
    case Kind::kLeave:
    case Kind::kRepeat:
    case Kind::kClear:
      break;
    case Kind::kIf:
    case Kind::kAnd:
    case Kind::kOr:
    case Kind::kCoalesce:
      return PushChoice(id);
    case Kind::kCount:
      wasm_.Get(end_).Get(first_).Do(kI32Subtract, kF64FromI32);
      return form;
    case Kind::kFirstItem:
      wasm_.Get(first_);
      return form;
    case Kind::kNextItem:
      Push(op.operands[0], form);
      wasm_.I32(1).Do(kI32Add);
      return form;
    case Kind::kItemAt: {
      const uint32_t count = wasm_.NewLocal(Wasm::kI32);
      wasm_.Get(end_).Get(first_).Do(kI32Subtract).Set(count);
      const uint32_t index = PushIndexTest(op.operands[0], count);
      wasm_.Open(kIf, form).Get(index).Get(first_).Do(kI32Add, kElse).I32(kUndefinedCode).Close();
      return form;
    }
    case Kind::kMember:
      return PushMember(id);
    case Kind::kIndexOf:
      PushIndexOf(op);
      return form;
    case Kind::kCall:
      PushCall(op);
      return Wasm::kI64;
    case Kind::kLookUp:
    case Kind::kStore:
    case Kind::kSize:
      return PushMapAccess(op);
    case Kind::kTypeOf:
      PushTypeOf(Hold(op.operands[0]));
      return form;
    default:
      if (op.kind >= Kind::kAdd) {
        PushArithmetic(op);
      } else {
        Test(id);
        wasm_.I32(kFalseCode).Do(kI32Add);
      }
      return form;
  }
  Run(id);
  wasm_.I32(kUndefinedCode);
  return Wasm::kI32;
}

Wasm::Type RoutineEmitter::PushChoice(Id id) {
  const Op& op = routine_.ops[id];
  const Wasm::Type form = FormOf(types_.of(id));
  if (op.kind == Kind::kIf) {
    Test(op.operands[0]);
    wasm_.Open(kIf, form);
    Push(op.operands[1], form);
  } else {
    const Held left = Hold(op.operands[0]);
    op.kind == Kind::kCoalesce ? TestNullish(left) : Test(left);
    if (op.kind != Kind::kOr) wasm_.Do(kI32IsZero);
    wasm_.Open(kIf, form);
    Push(left, form);
  }
  wasm_.Do(kElse);
  Push(op.operands.back(), form);
  wasm_.Close();
  return form;
}

// Whether `index` is a whole number below the local `size`. Returns the local that has it as one.
uint32_t RoutineEmitter::PushIndexTest(Id index, uint32_t size) {
  const Held number = Hold(index);
  if (!number.type.is_only(kNumber | kNullish)) Refuse("an index may not be a number");
  const uint32_t whole = wasm_.NewLocal(Wasm::kI32);
  Push(number, Wasm::kF64);
  wasm_.Truncate(Wasm::kI32).Set(whole).Get(whole).Do(kF64FromI32);
  Push(number, Wasm::kF64);
  wasm_.Do(kF64Equal).Get(whole).Get(size).Do(kI32Less, kI32And);
  return whole;
}

Wasm::Type RoutineEmitter::PushMember(Id id) {
  const Op& op = routine_.ops[id];
  if (const Value* list = types_.ConstantOf(op.operands[0]); list != nullptr && list->nested()) {
    std::vector<uint64_t> items;
    for (const Value& item : list->items()) items.push_back(Box(item, strings_));
    const uint32_t size = wasm_.NewLocal(Wasm::kI32);
    wasm_.I32(static_cast<int32_t>(items.size())).Set(size);
    const uint32_t index = PushIndexTest(op.operands[1], size);
    wasm_.Open(kIf, Wasm::kI64).Get(index).Scale(8).Access(kI64Load, Table(std::move(items)));
    wasm_.Do(kElse).I64(kUndefinedCode).Close();
    return Wasm::kI64;
  }
  const Held owner = Hold(op.operands[0]);
  const Shape* part = types_.PartOf(op);
  if (part == nullptr)
    Refuse("it reads a member of something other than a record, or by a computed name");
  if (owner.type.may_be(kNullish)) {
    // The task is then run again on the user's own text, which gives the real error.
    TestNullish(owner);
    wasm_.Open(kIf).Do(kTrap).Close();
  }
  if (part->is(Shape::Kind::kColumn)) return PushColumn(*part, owner);
  if (part->is(Shape::Kind::kConstant)) {
    PushConstant(part->constant);
    return FormOf(types_.of(id));
  }
  wasm_.Get(owner.local);
  if (part->is(Shape::Kind::kOptional)) {
    PushConstant(part->constant);
    PushColumn(*part, owner);
    wasm_.I32(kTrueCode).Do(kI32Equal, kSelect);
  }
  return Wasm::kI32;
}

Wasm::Type RoutineEmitter::PushColumn(const Shape& column, const Held& row) {
  RoutineModule::Column& place = module_.columns[column.column];
  const auto load = [&](std::optional<uint32_t>& array, Wasm::Code code, uint32_t size) {
    if (!array) array = Allocate(size * capacity_);
    wasm_.Get(row.local).Scale(size).Access(code, *array - (size * kFirstEntry));
  };
  if ((column.holds & kNumbers) == 0) {
    load(place.codes, kI32Load, 4);
    return Wasm::kI32;
  }
  if ((column.holds & kAnything) == kNumbers) {
    load(place.numbers, kF64Load, 8);
    return Wasm::kF64;
  }
  load(place.numbers, kI64Load, 8);
  wasm_.I64(kFlip).Do(kI64Xor);
  load(place.codes, kI32Load, 4);
  const Held code = Keep({});
  wasm_.Get(code.local).Do(kI64FromI32).Get(code.local).I32(kNumberCode).Do(kI32Equal, kSelect);
  return Wasm::kI64;
}

}  // namespace quern
