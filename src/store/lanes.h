#pragma once

#include <cstdint>
#include <span>

#include "base/buffer.h"

// Loops over packed items and marks that a compiler does not vectorise by itself.

namespace quern {

// `first` plus the position of each byte that is not zero.
Buffer<uint32_t> MarkedPositions(std::span<const uint8_t> marks, uint32_t first = 0);

// A byte for each of the half bytes from `begin` to `end`.
Buffer<uint8_t> SpreadHalves(const uint8_t* pairs, size_t begin, size_t end);

// Whether MarkedItems is faster on this processor than picking `count` of `rows` items one by one.
bool CompressingPays(size_t item_size, size_t count, size_t rows);
// The bytes of the `count` items whose marks are set. An item has 1, 2 or 4.
Buffer<uint8_t> MarkedItems(const void* items, size_t item_size, std::span<const uint8_t> marks,
                            size_t count);

// A column is read a few pages at a time, and the processor does not look past the end of a page.
constexpr size_t kFetchAhead = 2048;

}  // namespace quern
