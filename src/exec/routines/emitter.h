#pragma once

#include "exec/routines/string_codes.h"
#include "exec/routines/typing.h"
#include "exec/routines/wasm.h"

namespace quern {

// A value of any type in 64 bits: its code, or else its number's bits with these flipped. No number
// then looks like a code, and a code looks like NaN.
constexpr uint64_t kBoxFlip = 0xFFFC'0000'0000'0000;

uint64_t Box(const Value& value, StringCodes& strings);

// A routine as WebAssembly, with the places in its memory. They are byte offsets of arrays.
//
// run(ranges, slots - 1) goes through that many ranges of rows. `slots` is SlotsFor the longest,
// and that many of each map's must be zero.
struct RoutineModule {
  struct Column {
    std::optional<uint32_t> codes;
    std::optional<uint32_t> numbers;
  };
  // Its entries are numbered through the whole batch. Their keys and values are boxes.
  struct Map {
    uint32_t slots;
    uint32_t keys;
    uint32_t values;
  };

  // The host is called with a function's index, and replaces the box here by its result.
  static constexpr uint32_t kArgument = 0;

  std::string bytes;
  std::vector<std::pair<uint32_t, std::vector<uint64_t>>> constants;  // To be copied in.
  uint32_t starts = 0;
  std::map<uint32_t, Column> columns;
  std::vector<Map> maps;
  // For each output and range, a variable's box, or the first of a map's entries and their end.
  std::vector<uint32_t> outputs;
};

size_t SlotsFor(const Routine& routine, size_t rows);

// Compiles a routine for batches of up to `capacity` rows. Throws Uncompilable.
class RoutineEmitter {
 public:
  RoutineEmitter(const Routine& routine, const RoutineTypes& types, StringCodes& strings,
                 size_t capacity);

  // With `in_parts`, a range of very many rows takes several calls, as it does in JavaScript.
  RoutineModule Emit(std::span<const Routine::Part* const> outputs, bool in_parts) &&;

 private:
  using Id = uint32_t;
  using Op = Routine::Op;
  using Kind = Op::Kind;

  // A value in a local. A number is a kF64, any other primitive's code a kI32, and either a kI64
  // box. A record is a code too: kFirstEntry plus its row.
  struct Held {
    uint32_t local;
    ValueType type;
  };
  struct MapLocals {
    uint32_t first;  // Entries before this one are those of earlier users.
    uint32_t end;
    // The last key that was looked for, and the slot and the entry at which the search ended.
    uint32_t key;
    uint32_t slot;
    uint32_t entry;
  };

  // emitter.cc
  [[noreturn]] void Refuse(std::string_view reason) const { throw Uncompilable{line_, reason}; }
  const Op& Enter(Id id);
  uint32_t Allocate(uint64_t bytes);
  uint32_t Table(std::vector<uint64_t> items);
  void EmitOutput(const Routine::Part& part, uint32_t range);
  void Run(Id id);
  bool RunWithoutBranch(const Op& choice);
  bool FindAdditions(Id id, std::vector<const Op*>& additions) const;
  bool IsCheap(Id id) const;

  // emit_values.cc
  static Wasm::Type FormOf(const ValueType& type);
  void Convert(Wasm::Type from, Wasm::Type to);
  void Push(Id id, Wasm::Type form);
  void Push(const Held& held, Wasm::Type form);
  Held Hold(Id id);
  Held Keep(const ValueType& type);  // What is on the stack.
  void PushConstant(const Value& value);
  Wasm::Type PushAny(Id id);
  Wasm::Type PushChoice(Id id);
  Wasm::Type PushMember(Id id);
  Wasm::Type PushColumn(const Shape& column, const Held& row);
  uint32_t PushIndexTest(Id index, uint32_t size);

  // emit_operators.cc
  void Test(Id id);
  void Test(const Held& held);
  void TestNullish(const Held& held);
  void TestStrictEqual(const Held& a, const Held& b);
  void TestEqual(const Held& a, const Held& b);
  void PushNumber(const Held& held);
  void PushArithmetic(const Op& op);
  void PushRemainder();
  void PushTypeOf(const Held& held);
  void PushIndexOf(const Op& op);

  // emit_maps.cc
  void StartMaps();
  void CheckMapKeys() const;
  uint32_t HoldKey(const Op& op);
  void ClearMap(uint32_t map);
  void Find(uint32_t map, uint32_t key);
  Wasm::Type PushMapAccess(const Op& op);
  void PushCall(const Op& op);

  static constexpr uint32_t kRanges = 0;  // The parameters.
  static constexpr uint32_t kSlotMask = 1;
  // Labels beyond the routine's.
  static constexpr uint32_t kAgain = 1 << 30;
  static constexpr uint32_t kDone = kAgain + 1;

  const Routine& routine_;
  const RoutineTypes& types_;
  StringCodes& strings_;
  const size_t capacity_;
  Wasm wasm_{2};
  RoutineModule module_;
  uint64_t memory_ = 64;
  uint32_t line_ = 0;
  std::vector<Held> variables_;
  std::vector<bool> read_;  // For each variable, whether its value can matter.
  std::vector<MapLocals> maps_;
  const uint32_t first_ = wasm_.NewLocal(Wasm::kI32);
  const uint32_t end_ = wasm_.NewLocal(Wasm::kI32);
  const uint32_t is_first_call_ = wasm_.NewLocal(Wasm::kI32);
  uint32_t numbers_ = 0;  // A table of what the fixed codes are as numbers.
};

}  // namespace quern
