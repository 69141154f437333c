#include "ingest/narrow.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

namespace quern {
namespace {

template <typename Use>
void WithItemType(uint8_t width, Use use) {
  if (width == 1) use(uint8_t{});
  if (width == 2) use(uint16_t{});
  if (width == 4) use(uint32_t{});
}

}  // namespace

template <typename Get>
void NarrowArray::Fill(int64_t least, int64_t most, Get distance) {
  base_ = least;
  width_ = most == least ? 0 : most - least <= 0xFF ? 1 : most - least <= 0xFFFF ? 2 : 4;
  bytes_.resize(size_t{size_} * width_);
  WithItemType(width_, [&, size = size_]<typename Item>(Item) {
    Item* __restrict items = reinterpret_cast<Item*>(bytes_.data());
    for (size_t i = 0; i < size; ++i) items[i] = static_cast<Item>(distance(i));
  });
}

// Codes count as signed, so that the greatest are near the least.
NarrowArray::NarrowArray(const Buffer<uint32_t>& codes) : size_(codes.size()) {
  auto least = static_cast<int32_t>(codes.empty() ? 0 : codes[0]);
  int32_t most = least;
  for (const uint32_t code : codes) {
    least = std::min(least, static_cast<int32_t>(code));
    most = std::max(most, static_cast<int32_t>(code));
  }
  Fill(least, most, [all = codes.data(), least](size_t i) { return all[i] - least; });
}

NarrowArray::NarrowArray(const Buffer<double>& numbers) : size_(numbers.size()) {
  double least = numbers.empty() ? 0 : numbers[0];
  double most = least;
  uint64_t inexact = 0;
  for (const double number : numbers) {
    least = std::min(least, number);
    most = std::max(most, number);
    // Adding 0 makes -0 inexact.
    inexact |=
        std::bit_cast<uint64_t>(std::nearbyint(number) + 0.0) ^ std::bit_cast<uint64_t>(number);
  }
  if (inexact == 0 && std::abs(least) < 0x1p52 &&
      most - least <= std::numeric_limits<int32_t>::max()) {
    Fill(static_cast<int64_t>(least), static_cast<int64_t>(most),
         [all = numbers.data(), least](size_t i) { return static_cast<int32_t>(all[i] - least); });
    return;
  }
  width_ = sizeof(double);
  bytes_.resize(numbers.size() * sizeof(double));
  std::memcpy(bytes_.data(), numbers.data(), bytes_.size());
}

template <typename T>
Buffer<T> NarrowArray::Widen() const {
  Buffer<T> values(size_);
  const auto base = static_cast<T>(base_);
  if (width_ == 0) std::ranges::fill(values, base);
  if (width_ == sizeof(double)) std::memcpy(values.data(), bytes_.data(), bytes_.size());
  WithItemType(width_, [&, size = size_]<typename Item>(Item) {
    const auto* items = reinterpret_cast<const Item*>(bytes_.data());
    T* __restrict out = values.data();
    for (size_t i = 0; i < size; ++i)
      out[i] = base + static_cast<T>(static_cast<int32_t>(items[i]));
  });
  return values;
}

Buffer<uint32_t> NarrowArray::Codes() const { return Widen<uint32_t>(); }
Buffer<double> NarrowArray::Numbers() const { return Widen<double>(); }

NarrowCells::NarrowCells(const Cells& cells)
    : rows_(cells.rows), codes_(cells.codes), numbers_(cells.numbers), texts_(cells.texts.bytes) {
  Buffer<uint32_t> lengths(cells.texts.size());
  std::adjacent_difference(cells.texts.ends.begin(), cells.texts.ends.end(), lengths.begin());
  lengths_ = NarrowArray(lengths);
}

Cells NarrowCells::Widen() && {
  const Buffer<uint32_t> lengths = lengths_.Codes();
  Buffer<uint64_t> ends(lengths.size());
  std::inclusive_scan(lengths.begin(), lengths.end(), ends.begin(), std::plus(), uint64_t{0});
  return {
      0, rows_.Codes(), codes_.Codes(), numbers_.Numbers(), {std::move(ends), std::move(texts_)}};
}

}  // namespace quern
