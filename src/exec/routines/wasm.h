#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace quern {

// Writes a WebAssembly module of one function, `run`, and its memory. The numbers are those of the
// specification's binary format. script/runtime/routines.ts makes the instance.
class Wasm {
 public:
  enum Type : uint8_t { kNone = 0x40, kF64 = 0x7C, kI64 = 0x7E, kI32 = 0x7F };

  // clang-format off
  enum Code : uint8_t {
    kTrap = 0x00, kBlock = 0x02, kLoop = 0x03, kIf = 0x04, kElse = 0x05, kBranch = 0x0C,
    kBranchIf = 0x0D, kDrop = 0x1A, kSelect = 0x1B,
    kI32Load = 0x28, kI64Load = 0x29, kF64Load = 0x2B, kI32Store = 0x36, kI64Store = 0x37,
    kI32IsZero = 0x45, kI32Equal = 0x46, kI32Unequal = 0x47, kI32Less = 0x49, kI32AtLeast = 0x4F,
    kI64Equal = 0x51, kI64Unequal = 0x52, kI64Less = 0x54,
    kF64Equal = 0x61, kF64Less = 0x63, kF64Greater = 0x64, kF64AtMost = 0x65, kF64AtLeast = 0x66,
    kI32Add = 0x6A, kI32Subtract = 0x6B, kI32And = 0x71, kI32Or = 0x72, kI32ShiftLeft = 0x74,
    kI64Multiply = 0x7E, kI64Remainder = 0x82, kI64Xor = 0x85, kI64ShiftRight = 0x88,
    kF64Abs = 0x99, kF64Negate = 0x9A, kF64Ceil = 0x9B, kF64Floor = 0x9C, kF64Trunc = 0x9D,
    kF64Sqrt = 0x9F, kF64Add = 0xA0, kF64Subtract = 0xA1, kF64Multiply = 0xA2, kF64Divide = 0xA3,
    kF64Min = 0xA4, kF64Max = 0xA5,
    kI32FromI64 = 0xA7, kI64FromI32 = 0xAD, kF64FromI32 = 0xB7, kF64FromI64 = 0xB9,
    kBitsOfF64 = 0xBD, kF64OfBits = 0xBF,
  };
  // clang-format on

  // The function's parameters, which are kI32, are its first locals.
  explicit Wasm(uint32_t parameters) : parameters_(parameters) {}

  uint32_t NewLocal(Type type);

  // Each of these appends instructions. Integers compare as unsigned, and convert as signed.
  template <typename... Codes>
  Wasm& Do(Codes... codes) {
    ((body_ += static_cast<char>(codes)), ...);
    return *this;
  }
  Wasm& I32(int32_t value) { return Do(0x41).Integer(value); }
  Wasm& I64(int64_t value) { return Do(0x42).Integer(value); }
  Wasm& F64(double value);
  Wasm& Get(uint32_t local) { return Do(0x20).Index(local); }
  Wasm& Set(uint32_t local) { return Do(0x21).Index(local); }
  // A load or a store, at `offset` plus the address on the stack.
  Wasm& Access(Code code, uint32_t offset) { return Do(code, 0).Index(offset); }
  // Turns the index on the stack into an address.
  Wasm& Scale(size_t item_size);
  // Of a kF64, to the nearest kI32 or kI64 towards 0, or else to 0.
  Wasm& Truncate(Type to) { return Do(0xFC, to == kI32 ? 2 : 6); }
  // JavaScript's %, of two kF64.
  Wasm& CallRemainder() { return Do(0x10, 0); }
  // What the instance was made with, of one kI32.
  Wasm& CallHost() { return Do(0x10, 1); }

  // Starts a kBlock, kLoop or kIf. A branch goes to the innermost one that has its label.
  Wasm& Open(Code code, Type result = kNone, uint32_t label = UINT32_MAX);
  Wasm& Close();
  Wasm& Branch(Code code, uint32_t label);

  std::string Module(uint64_t memory_bytes) const;

 private:
  Wasm& Integer(int64_t value);
  Wasm& Index(uint64_t value);

  uint32_t parameters_;
  std::vector<Type> locals_;
  std::vector<uint32_t> labels_;
  std::string body_;
};

}  // namespace quern
