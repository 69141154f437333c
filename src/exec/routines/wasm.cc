#include "exec/routines/wasm.h"

#include <algorithm>
#include <bit>

namespace quern {
namespace {

using namespace std::string_literals;

constexpr uint64_t kPageBytes = 1 << 16;

std::string Leb128(uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes += static_cast<char>(value);
}

std::string Sized(const std::string& bytes) { return Leb128(bytes.size()) + bytes; }

std::string Section(char id, int count, const std::string& entries) {
  return id + Sized(Leb128(count) + entries);
}

}  // namespace

uint32_t Wasm::NewLocal(Type type) {
  locals_.push_back(type);
  return parameters_ + locals_.size() - 1;
}

Wasm& Wasm::Index(uint64_t value) {
  body_ += Leb128(value);
  return *this;
}

Wasm& Wasm::Integer(int64_t value) {
  for (; value < -64 || value >= 64; value >>= 7) Do(value | 0x80);
  return Do(value & 0x7F);
}

Wasm& Wasm::F64(double value) {
  Do(0x44).body_.append(reinterpret_cast<const char*>(&value), sizeof value);
  return *this;
}

Wasm& Wasm::Scale(size_t item_size) { return I32(std::countr_zero(item_size)).Do(kI32ShiftLeft); }

Wasm& Wasm::Open(Code code, Type result, uint32_t label) {
  labels_.push_back(label);
  return Do(code, result);
}

Wasm& Wasm::Close() {
  labels_.pop_back();
  return Do(0x0B);
}

Wasm& Wasm::Branch(Code code, uint32_t label) {
  return Do(code).Index(std::find(labels_.rbegin(), labels_.rend(), label) - labels_.rbegin());
}

std::string Wasm::Module(uint64_t memory_bytes) const {
  constexpr char kFunction = 0x60;
  std::string locals = Leb128(locals_.size());
  for (const Type type : locals_) locals += {1, static_cast<char>(type)};
  const std::string types = kFunction + Sized({kF64, kF64}) + Sized({kF64}) + kFunction +
                            Sized(std::string(parameters_, kI32)) + Sized("") + kFunction +
                            Sized({kI32}) + Sized("");
  const std::string imports =
      Sized("script") + Sized("remainder") + "\0\0"s + Sized("script") + Sized("host") + "\0\2"s;
  // V8 does not count a shared memory, of which few pages are ever used, towards a collection.
  const std::string pages = Leb128((memory_bytes / kPageBytes) + 1);
  return "\0asm\1\0\0\0"s + Section(1, 3, types) + Section(2, 2, imports) + Section(3, 1, "\1") +
         Section(5, 1, "\3" + pages + pages) +
         Section(7, 2, Sized("run") + "\0\2"s + Sized("memory") + "\2\0"s) +
         Section(10, 1, Sized(locals + body_ + '\x0B'));
}

}  // namespace quern
