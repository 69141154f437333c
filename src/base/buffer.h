#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace quern {

template <typename T>
struct UninitializedAllocator : std::allocator<T> {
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

}  // namespace quern
