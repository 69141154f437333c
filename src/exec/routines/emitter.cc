// The frame of a compiled routine, and its statements.
#include "exec/routines/emitter.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace quern {
namespace {

using enum Wasm::Code;

constexpr uint64_t kMostMemory = uint64_t{3} << 30;
constexpr size_t kMostAdditionsWithoutBranch = 3;

}  // namespace

RoutineEmitter::RoutineEmitter(const Routine& routine, const RoutineTypes& types,
                               StringCodes& strings, size_t capacity)
    : routine_(routine), types_(types), strings_(strings), capacity_(capacity) {
  for (uint32_t index = 0; index < routine.variables; ++index) {
    variables_.push_back({wasm_.NewLocal(FormOf(types.variable(index))), types.variable(index)});
  }
  numbers_ = Table({std::bit_cast<uint64_t>(std::nan("")), 0, 0, std::bit_cast<uint64_t>(1.0)});
}

RoutineModule RoutineEmitter::Emit(std::span<const Routine::Part* const> outputs,
                                   bool in_parts) && {
  const uint32_t range = wasm_.NewLocal(Wasm::kI32);
  const uint32_t last = wasm_.NewLocal(Wasm::kI32);
  read_.resize(variables_.size());
  for (const Op& op : routine_.ops) {
    if (op.kind == Kind::kGet) read_[op.index] = true;
  }
  for (const Routine::Part* output : outputs) {
    if (output->kind == Routine::Part::Kind::kVariable) read_[output->index] = true;
  }
  module_.starts = Allocate(4 * (capacity_ + 1));
  StartMaps();
  wasm_.Open(kLoop, Wasm::kNone, kAgain);
  for (const uint32_t local : {first_, last}) {
    wasm_.Get(range).Scale(4).Access(kI32Load, module_.starts + (local == last ? 4 : 0));
    wasm_.I32(kFirstEntry).Do(kI32Add).Set(local);
  }
  wasm_.I32(1).Set(is_first_call_).Open(kLoop, Wasm::kNone, kAgain).Get(last).Set(end_);
  if (in_parts) {
    wasm_.Get(first_).I32(kMaxItemsPerCall).Do(kI32Add).Set(end_);
    wasm_.Get(end_).Get(last).Get(end_).Get(last).Do(kI32Less, kSelect).Set(end_);
  }
  Run(routine_.body);
  if (in_parts) {
    wasm_.I32(0).Set(is_first_call_).Get(end_).Set(first_);
    wasm_.Get(end_).Get(last).Do(kI32Less).Branch(kBranchIf, kAgain);
  }
  wasm_.Close();
  for (const Routine::Part* output : outputs) EmitOutput(*output, range);
  wasm_.Get(range).I32(1).Do(kI32Add).Set(range);
  wasm_.Get(range).Get(kRanges).Do(kI32Less).Branch(kBranchIf, kAgain).Close();
  CheckMapKeys();
  module_.bytes = wasm_.Module(memory_);
  return std::move(module_);
}

void RoutineEmitter::EmitOutput(const Routine::Part& part, uint32_t range) {
  const uint32_t output = module_.outputs.emplace_back(Allocate(8 * capacity_));
  const bool is_map = part.kind == Routine::Part::Kind::kMap;
  const ValueType& type = is_map ? types_.map(part.index).values : variables_[part.index].type;
  if (type.may_be(ValueType::kRecord)) Refuse("its result holds a record");
  if (is_map) {
    wasm_.Get(range).Scale(8).Get(maps_[part.index].first).Access(kI32Store, output);
    wasm_.Get(range).Scale(8).Get(maps_[part.index].end).Access(kI32Store, output + 4);
  } else {
    wasm_.Get(range).Scale(8);
    Push(variables_[part.index], Wasm::kI64);
    wasm_.Access(kI64Store, output);
  }
}

const Routine::Op& RoutineEmitter::Enter(Id id) {
  line_ = std::max(routine_.ops[id].line, 1U);
  return routine_.ops[id];
}

uint32_t RoutineEmitter::Allocate(uint64_t bytes) {
  // The spare lines keep arrays of one size from falling on the same sets of the cache.
  const uint64_t offset = std::exchange(memory_, memory_ + (((bytes / 64) + 5) * 64));
  if (memory_ > kMostMemory) Refuse("a user has too many events");
  return offset;
}

uint32_t RoutineEmitter::Table(std::vector<uint64_t> items) {
  const uint32_t offset = Allocate(8 * items.size());
  return module_.constants.emplace_back(offset, std::move(items)).first;
}

void RoutineEmitter::Run(Id id) {
  const Op& op = Enter(id);
  if (op.kind == Kind::kSet && !read_[op.index] && IsCheap(op.operands[0])) return;
  switch (op.kind) {
    case Kind::kSequence:
      for (const Id step : op.operands) Run(step);
      return;
    case Kind::kIf:
      if (RunWithoutBranch(op)) return;
      Test(op.operands[0]);
      wasm_.Open(kIf);
      Run(op.operands[1]);
      wasm_.Do(kElse);
      Run(op.operands[2]);
      wasm_.Close();
      return;
    case Kind::kBlock:
      wasm_.Open(kBlock, Wasm::kNone, op.index);
      Run(op.operands[0]);
      wasm_.Close();
      return;
    case Kind::kRepeat:
      wasm_.Open(kLoop, Wasm::kNone, kAgain);
      Run(op.operands[0]);
      wasm_.Branch(kBranch, kAgain).Close();
      return;
    case Kind::kLeave:
      wasm_.Branch(kBranch, op.index);
      return;
    case Kind::kClear:
      ClearMap(op.index);
      return;
    default:
      PushAny(id);
      wasm_.Do(kDrop);
  }
}

// A test of an event is seldom predictable, and adding -0 changes no number.
bool RoutineEmitter::RunWithoutBranch(const Op& choice) {
  std::vector<const Op*> additions;
  if (!FindAdditions(choice.operands[1], additions)) return false;
  const size_t when_true = additions.size();
  if (!FindAdditions(choice.operands[2], additions) ||
      additions.size() > kMostAdditionsWithoutBranch) {
    return false;
  }
  const uint32_t holds = wasm_.NewLocal(Wasm::kI32);
  Test(choice.operands[0]);
  wasm_.Set(holds);
  for (size_t i = 0; i < additions.size(); ++i) {
    const Op& sum = routine_.ops[additions[i]->operands[0]];
    const uint32_t variable = variables_[additions[i]->index].local;
    const Held added = Hold(sum.operands[1]);
    wasm_.Get(variable);
    PushNumber(added);
    wasm_.Do(kBitsOfF64).I64(std::bit_cast<int64_t>(-0.0)).Get(holds);
    if (i >= when_true) wasm_.Do(kI32IsZero);
    wasm_.Do(kSelect, kF64OfBits, kF64Add).Set(variable);
  }
  return true;
}

bool RoutineEmitter::FindAdditions(Id id, std::vector<const Op*>& additions) const {
  const Op& op = routine_.ops[id];
  if (op.kind == Kind::kSequence) {
    return std::ranges::all_of(op.operands,
                               [&](Id step) { return FindAdditions(step, additions); });
  }
  if (op.kind != Kind::kSet || FormOf(variables_[op.index].type) != Wasm::kF64) return false;
  const Op& sum = routine_.ops[op.operands[0]];
  if (sum.kind != Kind::kAdd) return false;
  const Op& old = routine_.ops[sum.operands[0]];
  additions.push_back(&op);
  return old.kind == Kind::kGet && old.index == op.index && IsCheap(sum.operands[1]);
}

// Such an operation has no effect, and cannot fail.
bool RoutineEmitter::IsCheap(Id id) const {
  const Op& op = routine_.ops[id];
  const bool reads =
      op.kind == Kind::kMember && types_.of(op.operands[0]).bits == ValueType::kRecord;
  return (op.kind <= Kind::kGet || reads ||
          (op.kind >= Kind::kAdd && op.kind <= Kind::kMultiply)) &&
         std::ranges::all_of(op.operands, [this](Id operand) { return IsCheap(operand); });
}

}  // namespace quern
