#pragma once

#include <cstddef>
#include <cstdint>

#include "script/realm.h"

namespace quern {

// Memory that C++ and a typed array both see. Only the pages that get used cost anything, so it
// can be made far larger than a usual batch, and generated code then never has to change.
class SharedBuffer {
 public:
  enum Type : uint8_t { kInt32, kFloat64 };

  // The number of items to make room for, given that `rows` are needed now.
  static size_t Capacity(size_t rows);

  SharedBuffer(Scope& scope, Type type, size_t capacity);
  SharedBuffer(const SharedBuffer&) = delete;
  SharedBuffer& operator=(const SharedBuffer&) = delete;
  ~SharedBuffer();

  uint32_t* codes() const { return static_cast<uint32_t*>(data_); }
  double* numbers() const { return static_cast<double*>(data_); }
  JsValue array(const Scope& scope) const { return array_.Get(scope.isolate()); }

 private:
  size_t bytes_;
  void* data_;
  v8::Global<v8::Value> array_;
};

}  // namespace quern
