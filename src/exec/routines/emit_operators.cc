// JavaScript's operators, for the types on which they need no strings' text. A test leaves 0 or 1.
#include <bit>
#include <cmath>

#include "exec/routines/emitter.h"

namespace quern {
namespace {

using enum Wasm::Code;
using enum ValueType::Bits;
using OpKind = Routine::Op::Kind;

constexpr int64_t kCodeLimit = int64_t{1} << 32;
constexpr size_t kMostItemsSearched = 64;

Wasm::Code InstructionFor(OpKind kind) {
  static const std::map<OpKind, Wasm::Code> kInstructions = {
      {OpKind::kLess, kF64Less},         {OpKind::kLessOrEqual, kF64AtMost},
      {OpKind::kGreater, kF64Greater},   {OpKind::kGreaterOrEqual, kF64AtLeast},
      {OpKind::kAdd, kF64Add},           {OpKind::kSubtract, kF64Subtract},
      {OpKind::kMultiply, kF64Multiply}, {OpKind::kDivide, kF64Divide},
      {OpKind::kMin, kF64Min},           {OpKind::kMax, kF64Max},
      {OpKind::kNegate, kF64Negate},     {OpKind::kAbs, kF64Abs},
      {OpKind::kFloor, kF64Floor},       {OpKind::kCeil, kF64Ceil},
      {OpKind::kTrunc, kF64Trunc},       {OpKind::kSqrt, kF64Sqrt}};
  return kInstructions.at(kind);
}

}  // namespace

void RoutineEmitter::Test(Id id) {
  const Op& op = Enter(id);
  if (op.kind == Kind::kNot) {
    Test(op.operands[0]);
    wasm_.Do(kI32IsZero);
  } else if (op.kind == Kind::kAnd || op.kind == Kind::kOr) {
    Test(op.operands[0]);
    if (op.kind == Kind::kOr) wasm_.Do(kI32IsZero);
    wasm_.Open(kIf, Wasm::kI32);
    Test(op.operands[1]);
    wasm_.Do(kElse).I32(op.kind == Kind::kOr ? 1 : 0).Close();
  } else if (op.kind == Kind::kIsFirstCall) {
    wasm_.Get(is_first_call_);
  } else if (op.kind == Kind::kIsItem) {
    Push(op.operands[0], Wasm::kI32);
    wasm_.Get(end_).Do(kI32Less);
  } else if (op.kind == Kind::kHas) {
    PushMapAccess(op);
  } else if (op.kind == Kind::kEqual || op.kind == Kind::kStrictEqual) {
    const Held left = Hold(op.operands[0]);
    const Held right = Hold(op.operands[1]);
    op.kind == Kind::kEqual ? TestEqual(left, right) : TestStrictEqual(left, right);
  } else if (op.kind >= Kind::kLess && op.kind <= Kind::kGreaterOrEqual) {
    PushArithmetic(op);
  } else {
    Test(Hold(id));
  }
}

void RoutineEmitter::Test(const Held& held) {
  const Wasm::Type form = FormOf(held.type);
  if (form != Wasm::kI32) {
    Push(held, Wasm::kF64);
    wasm_.Do(kF64Abs).F64(0).Do(kF64Greater);
    if (held.type.is_only(kNumber | kNullish)) return;
  }
  Push(held, Wasm::kI32);
  wasm_.I32(kTrueCode).Do(kI32AtLeast);
  if (held.type.may_be(kString)) {
    Push(held, Wasm::kI32);
    PushConstant(Value::String(""));
    wasm_.Do(kI32Unequal, kI32And);
  }
  if (form == Wasm::kI64) wasm_.Get(held.local).I64(kCodeLimit).Do(kI64Less, kI32And, kI32Or);
}

void RoutineEmitter::TestNullish(const Held& held) {
  if (!held.type.may_be(kNullish)) {
    wasm_.I32(0);
  } else if (FormOf(held.type) == Wasm::kI32) {
    wasm_.Get(held.local).I32(kFalseCode).Do(kI32Less);
  } else {
    wasm_.Get(held.local).I64(kFalseCode).Do(kI64Less);
  }
}

void RoutineEmitter::TestStrictEqual(const Held& a, const Held& b) {
  const ValueType both = a.type | b.type;
  if (both.may_be(kOther)) Refuse("it compares a record with something else");
  const auto compare = [&](Wasm::Type form, Wasm::Code code) {
    Push(a, form);
    Push(b, form);
    wasm_.Do(code);
  };
  if (!both.may_be(kNumber)) return compare(Wasm::kI32, kI32Equal);
  if (!a.type.may_be(kNumber) || !b.type.may_be(kNumber)) return compare(Wasm::kI64, kI64Equal);
  compare(Wasm::kF64, kF64Equal);
  if (a.type.is_only(kNumber) || b.type.is_only(kNumber)) return;
  compare(Wasm::kI64, kI64Equal);
  wasm_.Get(a.local).I64(kCodeLimit).Do(kI64Less, kI32And, kI32Or);
}

void RoutineEmitter::TestEqual(const Held& a, const Held& b) {
  const ValueType left = a.type.Without(kNullish);
  const ValueType right = b.type.Without(kNullish);
  if (left.bits == 0 || right.bits == 0 || std::has_single_bit<unsigned>(left.bits | right.bits)) {
    TestStrictEqual(a, b);
  } else {
    PushNumber(a);
    PushNumber(b);
    wasm_.Do(kF64Equal);
    TestNullish(a);
    TestNullish(b);
    wasm_.Do(kI32Or, kI32IsZero, kI32And);
  }
  if (!a.type.may_be(kNullish) || !b.type.may_be(kNullish)) return;
  TestNullish(a);
  TestNullish(b);
  wasm_.Do(kI32And, kI32Or);
}

void RoutineEmitter::PushNumber(const Held& held) {
  if (held.type.may_be(kString | kRecord)) Refuse("a value that it takes as a number may be text");
  const Wasm::Type form = FormOf(held.type);
  if (form == Wasm::kF64) return Push(held, form);
  Push(held, Wasm::kI32);
  wasm_.I32(kTrueCode).Do(kI32And).Scale(8).Access(kI64Load, numbers_);
  if (form == Wasm::kI64) {
    Push(held, Wasm::kF64);
    wasm_.Do(kBitsOfF64).Get(held.local).I64(kCodeLimit).Do(kI64Less, kSelect);
  }
  wasm_.Do(kF64OfBits);
}

// Or a comparison of numbers.
void RoutineEmitter::PushArithmetic(const Op& op) {
  for (const Id operand : op.operands) PushNumber(Hold(operand));
  if (op.kind == Kind::kRemainder) return PushRemainder();
  if (op.kind == Kind::kRound) {
    const uint32_t number = Keep({kNumber}).local;
    wasm_.Get(number).Do(kF64Ceil);
    const uint32_t above = Keep({kNumber}).local;
    wasm_.Get(above).Get(above).F64(0.5).Do(kF64Subtract).Get(number);
    wasm_.Do(kF64Greater, kF64FromI32, kF64Subtract);
  } else if (op.kind != Kind::kToNumber) {
    wasm_.Do(InstructionFor(op.kind));
  }
}

void RoutineEmitter::PushRemainder() {
  const uint32_t divisor = Keep({kNumber}).local;
  const uint32_t dividend = Keep({kNumber}).local;
  wasm_.Get(divisor).F64(0).Do(kF64Greater);
  for (const uint32_t number : {dividend, divisor}) {
    // Only a number from +0 to 2^53 has such bits.
    wasm_.Get(number).Do(kBitsOfF64).I64(std::bit_cast<int64_t>(0x1p53)).Do(kI64Less, kI32And);
    wasm_.Get(number).Do(kF64Floor).Get(number).Do(kF64Equal, kI32And);
  }
  wasm_.Open(kIf, Wasm::kF64).Get(dividend).Truncate(Wasm::kI64).Get(divisor).Truncate(Wasm::kI64);
  wasm_.Do(kI64Remainder, kF64FromI64, kElse).Get(dividend).Get(divisor).CallRemainder().Close();
}

void RoutineEmitter::PushTypeOf(const Held& held) {
  // Each name is that of the boxes below its limit, and not below the one before.
  const std::array<std::pair<const char*, int64_t>, 4> names = {
      {{held.type.may_be(kRecord) ? "object" : "string", kCodeLimit},
       {"boolean", kNumberCode},
       {"object", kFalseCode},
       {"undefined", kNullCode}}};
  PushConstant(Value::String("number"));
  for (const auto& [name, limit] : names) {
    PushConstant(Value::String(name));
    Push(held, Wasm::kI64);
    wasm_.I64(limit).Do(kI64Less, kI32IsZero, kSelect);
  }
}

void RoutineEmitter::PushIndexOf(const Op& op) {
  const Value* list = types_.ConstantOf(op.operands[0]);
  if (list == nullptr || !list->nested() || list->items().size() > kMostItemsSearched) {
    Refuse("it searches something other than a short, constant array");
  }
  const Held wanted = Hold(op.operands[1]);
  wasm_.I32(-1);
  for (auto index = static_cast<int32_t>(list->items().size()); index-- > 0;) {
    const Value& item = list->items()[index];
    // `includes` finds these where `indexOf` may not.
    if (item.is(Value::Kind::kUndefined) ||
        (item.is(Value::Kind::kNumber) && std::isnan(item.number()))) {
      Refuse("it searches an array that has undefined or NaN");
    }
    wasm_.I32(index);
    PushConstant(item);
    TestStrictEqual(Keep(ValueType::Of(item)), wanted);
    wasm_.Do(kI32IsZero, kSelect);
  }
  wasm_.Do(kF64FromI32);
}

}  // namespace quern
