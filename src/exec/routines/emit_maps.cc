// A routine's maps are hash tables that serve each user in turn. A slot holds the number of an
// entry, and counts as empty if that is an earlier user's, so that nothing has to be cleared.
#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>

#include "base/text.h"
#include "exec/routines/emitter.h"

namespace quern {
namespace {

using enum Wasm::Code;
using enum ValueType::Bits;

constexpr auto kGoldenRatio = static_cast<int64_t>(0x9E37'79B9'7F4A'7C15);
constexpr int64_t kNoBox = int64_t{1} << 40;

}  // namespace

void RoutineEmitter::StartMaps() {
  const size_t slots = SlotsFor(routine_, capacity_);
  for (const uint32_t stores : routine_.map_stores) {
    // A call has at least one item.
    const uint64_t entries = (uint64_t{stores} * capacity_) + 1;
    module_.maps.push_back({Allocate(4 * slots), Allocate(8 * entries), Allocate(8 * entries)});
    maps_.push_back({wasm_.NewLocal(Wasm::kI32), wasm_.NewLocal(Wasm::kI32),
                     wasm_.NewLocal(Wasm::kI64), wasm_.NewLocal(Wasm::kI32),
                     wasm_.NewLocal(Wasm::kI32)});
    wasm_.I32(1).Set(maps_.back().end);
  }
}

size_t SlotsFor(const Routine& routine, size_t rows) {
  const size_t stores = routine.map_stores.empty() ? 0 : std::ranges::max(routine.map_stores);
  return std::bit_ceil((2 * stores * rows) + 1);
}

// An object seems to have such names already.
void RoutineEmitter::CheckMapKeys() const {
  const auto has_names = [this](uint32_t map) { return types_.map(map).keys.may_be(kString); };
  if (std::ranges::none_of(std::views::iota(size_t{0}, maps_.size()), has_names)) return;
  bool inherited = strings_.has_inherited_name();
  for (const Dictionary* dictionary : types_.dictionaries()) {
    for (uint32_t entry = 0; entry < dictionary->size() && !inherited; ++entry) {
      inherited = IsInherited(dictionary->Text(entry));
    }
  }
  if (inherited) Refuse("a computed name may be one that objects inherit");
}

// Keys that are spelled alike get the same box.
uint32_t RoutineEmitter::HoldKey(const Op& op) {
  const ValueType& keys = types_.map(op.index).keys;
  const Held key = Hold(op.operands[0]);
  if (keys.is_only(kNumber)) {
    Push(key, Wasm::kF64);
    wasm_.F64(0).Do(kF64Add);
    Convert(Wasm::kF64, Wasm::kI64);
    wasm_.I64(static_cast<int64_t>(Box(Value::Number(NAN), strings_)));
    Push(key, Wasm::kF64);
    Push(key, Wasm::kF64);
    wasm_.Do(kF64Equal, kSelect);
  } else if (!keys.may_be(kNumber | kRecord)) {
    std::vector<uint64_t> names;
    for (const char* name : {"undefined", "null", "false", "true"})
      names.push_back(Box(Value::String(name), strings_));
    wasm_.Get(key.local).I32(kFirstEntry).Do(kI32Less).Open(kIf, Wasm::kI64);
    wasm_.Get(key.local).Scale(8).Access(kI64Load, Table(std::move(names)));
    wasm_.Do(kElse).Get(key.local).Do(kI64FromI32).Close();
  } else {
    Refuse("the computed names of an object are of mixed types");
  }
  const uint32_t local = wasm_.NewLocal(Wasm::kI64);
  wasm_.Set(local);
  return local;
}

void RoutineEmitter::ClearMap(uint32_t map) {
  wasm_.Get(maps_[map].end).Set(maps_[map].first).I64(kNoBox).Set(maps_[map].key);
}

// A key is often the last one again: in `counts[name]++`, or for the events of one day.
void RoutineEmitter::Find(uint32_t map, uint32_t key) {
  const RoutineModule::Map& arrays = module_.maps[map];
  const MapLocals& probe = maps_[map];
  wasm_.Get(key)
      .Get(probe.key)
      .Do(kI64Unequal)
      .Open(kIf, Wasm::kNone, kDone)
      .Get(key)
      .Set(probe.key);
  // A small number has only high bits, and a code only low ones.
  wasm_.Get(key).Get(key).I64(44).Do(kI64ShiftRight, kI64Xor).I64(kGoldenRatio).Do(kI64Multiply);
  wasm_.I64(36).Do(kI64ShiftRight, kI32FromI64).Set(probe.slot);
  wasm_.Open(kLoop, Wasm::kNone, kAgain);
  wasm_.Get(probe.slot).Get(kSlotMask).Do(kI32And).Set(probe.slot);
  wasm_.Get(probe.slot).Scale(4).Access(kI32Load, arrays.slots).Set(probe.entry);
  // One branch takes both ends of the search, since which of them comes is unpredictable.
  wasm_.Get(probe.entry).Get(probe.first).Do(kI32Less);
  wasm_.Get(probe.entry).Scale(8).Access(kI64Load, arrays.keys).Get(key).Do(kI64Equal, kI32Or);
  wasm_.Branch(kBranchIf, kDone).Get(probe.slot).I32(1).Do(kI32Add).Set(probe.slot);
  wasm_.Branch(kBranch, kAgain).Close().Close();
}

Wasm::Type RoutineEmitter::PushMapAccess(const Op& op) {
  const RoutineModule::Map& arrays = module_.maps[op.index];
  const auto [first, end, last_key, slot, entry] = maps_[op.index];
  if (types_.map(op.index).values.may_be(kOther))
    Refuse("an object holds records and other values");
  if (op.kind == Kind::kSize) {
    wasm_.Get(end).Get(first).Do(kI32Subtract, kF64FromI32);
    return Wasm::kF64;
  }
  const uint32_t key = HoldKey(op);
  const Held value = op.kind == Kind::kStore ? Hold(op.operands[1]) : Held();
  Find(op.index, key);
  if (op.kind == Kind::kLookUp)
    wasm_.Get(entry).Scale(8).Access(kI64Load, arrays.values).I64(kUndefinedCode);
  wasm_.Get(entry).Get(first).Do(kI32AtLeast);
  if (op.kind == Kind::kHas) return Wasm::kI32;
  if (op.kind == Kind::kLookUp) {
    wasm_.Do(kSelect);
    return Wasm::kI64;
  }
  wasm_.Do(kI32IsZero).Open(kIf).Get(end).Set(entry).Get(end).I32(1).Do(kI32Add).Set(end);
  wasm_.Get(slot).Scale(4).Get(entry).Access(kI32Store, arrays.slots);
  wasm_.Get(entry).Scale(8).Get(key).Access(kI64Store, arrays.keys).Close().Get(entry).Scale(8);
  Push(value, Wasm::kI64);
  wasm_.Access(kI64Store, arrays.values).Get(value.local);
  return FormOf(value.type);
}

// A function's results are kept for all users, each in the one line that its key picks.
void RoutineEmitter::PushCall(const Op& op) {
  constexpr int32_t kLines = 1 << 16;
  const auto grain = static_cast<double>(routine_.functions[op.index].grain);
  const Held operand = Hold(op.operands[0]);
  if (!operand.type.is_only(grain != 0 ? kNumber : kString | kNullish))
    Refuse("a value may not be a time, or text");
  const uint32_t key = wasm_.NewLocal(Wasm::kI64);
  if (grain != 0) {
    // As in $quern.byGrain. A period's key is smaller than any number's box.
    wasm_.Get(operand.local).F64(grain).Do(kF64Divide).Truncate(Wasm::kI64);
    Push(operand, Wasm::kI64);
    wasm_.Get(operand.local)
        .F64(0)
        .Do(kF64Greater)
        .Get(operand.local)
        .F64(8e15)
        .Do(kF64Less, kI32And, kSelect);
  } else {
    Push(operand, Wasm::kI64);
  }
  wasm_.I64(kNoBox)
      .Do(kI64Xor)
      .Set(key)
      .Get(key)
      .Do(kI32FromI64)
      .I32(kLines - 1)
      .Do(kI32And)
      .Scale(16);
  const uint32_t line = Keep({}).local;
  const uint32_t lines = Allocate(uint64_t{16} * kLines);
  wasm_.Get(line).Access(kI64Load, lines).Get(key).Do(kI64Unequal).Open(kIf).I32(0);
  Push(operand, Wasm::kI64);
  wasm_.Access(kI64Store, RoutineModule::kArgument).I32(static_cast<int32_t>(op.index)).CallHost();
  wasm_.Get(line).I32(0).Access(kI64Load, RoutineModule::kArgument).Access(kI64Store, lines + 8);
  wasm_.Get(line).Get(key).Access(kI64Store, lines).Close().Get(line).Access(kI64Load, lines + 8);
}

}  // namespace quern
