// Inner loops that use the widest vector instructions that the machine has.
#pragma once

#include <cstdint>
#include <span>

#include "base/buffer.h"

namespace quern {

// floor((x - offset) / size) * size + offset, for each x.
Buffer<double> RoundDown(std::span<const double> numbers, double size, double offset);

// The positions at which `codes` has `code`.
Buffer<uint32_t> FindCode(Indexes codes, uint32_t code);

// floor((x - offset) / size) - first for each x, as the code of that entry. Returns false unless
// all are below `count`.
bool NumberPeriods(std::span<const double> numbers, double size, double offset, double first,
                   uint32_t count, uint32_t* out);

// Adds to counts[id] for each of `ids`.
void CountIds(Indexes ids, std::span<uint64_t> counts);

// Each number that is whole and from 0 to 2^31, and UINT32_MAX for the others.
Buffer<uint32_t> WholeNumbers(std::span<const double> numbers);

// For each item, whether it differs from the one before. The first does, and so does one more.
Buffer<uint8_t> MarkChanges(Indexes items);

// highs[i] << shift | lows[i].
Buffer<uint32_t> CombineBits(Indexes highs, int shift, Indexes lows);

// For each row in the ranges that `starts` marks, the number of its range.
Buffer<uint32_t> RangeNumbers(Indexes starts);

// Sets out[i] to table[codes[i]]. If it returns true, none of those is UINT32_MAX.
bool LookUp(Indexes table, Indexes codes, uint32_t* out);

}  // namespace quern
