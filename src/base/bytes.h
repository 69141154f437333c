// Little-endian binary encoding, for files, blocks and messages.
//
// Put and Get take numbers, enums, strings, vectors, optionals, and any struct with a member
//   auto Fields() { return std::tie(a, b, c); }
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "base/error.h"

namespace quern {

template <typename T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <typename T>
concept HasFields = requires(T& value) { value.Fields(); };

class ByteWriter {
 public:
  template <Scalar T>
  void Put(T value) {
    PutRaw(&value, sizeof value);
  }
  void Put(std::string_view text) {
    Put<uint64_t>(text.size());
    bytes_ += text;
  }
  template <typename T, typename Allocator>
  void Put(const std::vector<T, Allocator>& items) {
    Put<uint64_t>(items.size());
    if constexpr (Scalar<T>) {
      PutRaw(items.data(), items.size() * sizeof(T));
    } else {
      for (const T& item : items) Put(item);
    }
  }
  template <typename T>
  void Put(const std::optional<T>& value) {
    Put(value.has_value());
    if (value) Put(*value);
  }
  template <HasFields T>
  void Put(const T& value) {
    std::apply([this](const auto&... field) { (Put(field), ...); }, const_cast<T&>(value).Fields());
  }
  void PutRaw(const void* data, size_t size) {
    bytes_.append(static_cast<const char*>(data), size);
  }

  std::string& bytes() { return bytes_; }

 private:
  std::string bytes_;
};

// Throws kCorrupt rather than read, or allocate, beyond the end. The bytes outlive the reader.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  template <typename T>
  T Get() {
    T value{};
    Get(value);
    return value;
  }
  template <Scalar T>
  void Get(T& value) {
    std::memcpy(&value, GetRaw(sizeof value).data(), sizeof value);
  }
  void Get(bool& value) { value = Get<uint8_t>() != 0; }
  void Get(std::string_view& text) { text = GetRaw(Get<uint64_t>()); }
  void Get(std::string& text) { text = Get<std::string_view>(); }
  template <typename T, typename Allocator>
  void Get(std::vector<T, Allocator>& items) {
    const auto count = Get<uint64_t>();
    Require(count);
    items.resize(count);
    if constexpr (Scalar<T>) {
      GetRaw(count * sizeof(T)).copy(reinterpret_cast<char*>(items.data()), count * sizeof(T));
    } else {
      for (T& item : items) Get(item);
    }
  }
  template <typename T>
  void Get(std::optional<T>& value) {
    value = Get<bool>() ? std::optional<T>(Get<T>()) : std::nullopt;
  }
  template <HasFields T>
  void Get(T& value) {
    std::apply([this](auto&... field) { (Get(field), ...); }, value.Fields());
  }
  std::string_view GetRaw(size_t size) {
    Require(size);
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }

  bool done() const { return rest_.empty(); }

 private:
  void Require(size_t size) const {
    if (size > rest_.size()) throw Error(ErrorCode::kCorrupt, "the data ends too soon");
  }

  std::string_view rest_;
};

template <typename T>
std::string Encode(const T& value) {
  ByteWriter writer;
  writer.Put(value);
  return std::move(writer.bytes());
}

template <typename T>
T Decode(std::string_view bytes) {
  return ByteReader(bytes).Get<T>();
}

}  // namespace quern
