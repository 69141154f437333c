#pragma once

#include <cstdint>
#include <optional>

#include "base/buffer.h"

namespace quern {

// Consecutive rows of one user.
struct RowRun {
  uint32_t user;
  uint32_t begin;
  uint32_t size;
};

// Positions in a column, in the order in which they are wanted. Runs are copied a stride at a time,
// with no branch on where they end, which cannot be predicted: the next overwrites the excess.
class RowOrder {
 public:
  static constexpr uint32_t kStride = 16;

  explicit RowOrder(Buffer<uint32_t> list) : size_(list.size()), list_(std::move(list)) {}
  // The runs have `size` rows in all.
  RowOrder(Buffer<RowRun> runs, uint32_t size) : size_(size), runs_(std::move(runs)) {}

  uint32_t size() const { return size_; }
  Indexes list() const;

  // `values` has kStride spare items at its end.
  template <typename T>
  Buffer<T> Apply(const Buffer<T>& values) const;

  struct Stride {
    uint32_t from;
    uint32_t to;
  };

 private:
  std::span<const Stride> strides() const;

  uint32_t size_;
  Buffer<RowRun> runs_;
  mutable Buffer<Stride> strides_;
  mutable std::optional<Buffer<uint32_t>> list_;
};

}  // namespace quern
