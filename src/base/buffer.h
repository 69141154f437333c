#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace quern {

// Operators make and drop a few buffers for each batch. Those of that size start on a cache line,
// and each thread reuses the last ones that it freed, which are still in the cache.
void* AllocateBuffer(size_t bytes);
void FreeBuffer(void* memory, size_t bytes);

template <typename T>
struct UninitializedAllocator : std::allocator<T> {
  T* allocate(size_t count) { return static_cast<T*>(AllocateBuffer(count * sizeof(T))); }
  void deallocate(T* items, size_t count) { FreeBuffer(items, count * sizeof(T)); }
  template <typename U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  template <typename U, typename Arg>
  void construct(U* place, Arg&& arg) {
    ::new (static_cast<void*>(place)) U(std::forward<Arg>(arg));
  }
};

// A vector of numbers whose resize(n) leaves the new items unset, for loops that fill them.
template <typename T>
using Buffer = std::vector<T, UninitializedAllocator<T>>;

// Row numbers within a batch, or group numbers.
using Indexes = std::span<const uint32_t>;

// The values at `rows`, or nothing if there are no values.
template <typename T>
Buffer<T> Gather(const Buffer<T>& values, Indexes rows) {
  Buffer<T> taken(values.empty() ? 0 : rows.size());
  for (size_t i = 0; i < taken.size(); ++i) taken[i] = values[rows[i]];
  return taken;
}

}  // namespace quern
