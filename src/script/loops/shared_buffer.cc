#include "script/loops/shared_buffer.h"

#include <sys/mman.h>
#include <v8-array-buffer.h>
#include <v8-typed-array.h>

#include <algorithm>
#include <bit>

namespace quern {

size_t SharedBuffer::Capacity(size_t rows) {
  return std::max<size_t>(std::bit_ceil(rows + 1), 1 << 22);
}

SharedBuffer::SharedBuffer(Scope& scope, Type type, size_t capacity)
    : bytes_(capacity * (type == kInt32 ? sizeof(int32_t) : sizeof(double))),
      data_(mmap(nullptr, bytes_, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
  if (data_ == MAP_FAILED) throw std::bad_alloc();
  madvise(data_, bytes_, MADV_NOHUGEPAGE);
  // V8 would take an ArrayBuffer of this size for memory in use, and collect garbage to no end.
  const v8::Local<v8::SharedArrayBuffer> buffer = v8::SharedArrayBuffer::New(
      scope.isolate(),
      v8::SharedArrayBuffer::NewBackingStore(
          data_, bytes_, [](void* data, size_t bytes, void* /*unused*/) { munmap(data, bytes); },
          nullptr));
  if (type == kInt32) {
    array_.Reset(scope.isolate(), v8::Int32Array::New(buffer, 0, capacity));
  } else {
    array_.Reset(scope.isolate(), v8::Float64Array::New(buffer, 0, capacity));
  }
}

// The mapping stays until V8 collects the array, but its pages can go now.
SharedBuffer::~SharedBuffer() { madvise(data_, bytes_, MADV_DONTNEED); }

}  // namespace quern
