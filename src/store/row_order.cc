#include "store/row_order.h"

#include <cstring>

#include "store/indexes.h"
#include "store/vectorised.h"

namespace quern {
namespace {

using Stride = RowOrder::Stride;
constexpr uint32_t kStride = RowOrder::kStride;
constexpr uint32_t kStridesAtOnce = 8;

QUERN_VECTORISED size_t Cut(std::span<const RowRun> runs, Stride* __restrict out) {
  size_t count = 0;
  uint32_t to = 0;
  for (const RowRun run : runs) {
    const uint32_t strides = (run.size + kStride - 1) / kStride;
    for (uint32_t done = 0; done < strides; done += kStridesAtOnce) {
      Stride* const next = out + count + done;
      for (uint32_t i = 0; i < kStridesAtOnce; ++i) {
        next[i] = {run.begin + (done + i) * kStride, to + (done + i) * kStride};
      }
    }
    count += strides;
    to += run.size;
  }
  return count;
}

QUERN_VECTORISED void Number(std::span<const Stride> strides, uint32_t* __restrict out) {
  for (const Stride stride : strides) {
    uint32_t* const next = out + stride.to;
    for (uint32_t i = 0; i < kStride; ++i) next[i] = stride.from + i;
  }
}

// Items have 4 or 8 bytes.
QUERN_VECTORISED void Copy(std::span<const Stride> strides, size_t item_size, const char* values,
                           char* out) {
  if (item_size == 4) {
    for (const Stride stride : strides) {
      std::memcpy(out + size_t{4} * stride.to, values + size_t{4} * stride.from,
                  size_t{4} * kStride);
    }
    return;
  }
  for (const Stride stride : strides) {
    std::memcpy(out + size_t{8} * stride.to, values + size_t{8} * stride.from, size_t{8} * kStride);
  }
}

}  // namespace

std::span<const Stride> RowOrder::strides() const {
  if (strides_.empty()) {
    strides_.resize(size_ / kStride + runs_.size() + kStridesAtOnce);
    strides_.resize(Cut(runs_, strides_.data()));
  }
  return strides_;
}

Indexes RowOrder::list() const {
  if (!list_) {
    Number(strides(), list_.emplace(size_ + kStride).data());
    list_->resize(size_);
  }
  return *list_;
}

template <typename T>
Buffer<T> RowOrder::Apply(const Buffer<T>& values) const {
  if (runs_.empty()) return Pick(values, list());
  Buffer<T> ordered(size_ + kStride);
  Copy(strides(), sizeof(T), reinterpret_cast<const char*>(values.data()),
       reinterpret_cast<char*>(ordered.data()));
  ordered.resize(size_);
  return ordered;
}
template Buffer<uint32_t> RowOrder::Apply(const Buffer<uint32_t>&) const;
template Buffer<uint64_t> RowOrder::Apply(const Buffer<uint64_t>&) const;
template Buffer<double> RowOrder::Apply(const Buffer<double>&) const;

}  // namespace quern
