// What it takes to mark the rows that pass a test.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "base/buffer.h"
#include "store/row_tests.h"

namespace quern {

// A ColumnTest in the terms of packed cells.
struct CellTest : ColumnTest {
  explicit CellTest(const ColumnTest& test);

  // Whether a number from `least` to `most` can pass.
  bool MayPass(double least, double most) const;

  // The first and last of each stretch of codes that pass, but for that of numbers. They count as
  // signed, as when they are packed.
  std::vector<std::pair<int64_t, int64_t>> ranges;
};

// Marks are bytes of 0 or 1, one for each of some rows.
Buffer<uint8_t> NewMarks(size_t count, uint8_t mark);
size_t CountMarks(std::span<const uint8_t> marks);
// `into` &= `marks`, and `into` |= `marks`.
void KeepMarks(std::span<const uint8_t> marks, uint8_t* into);
void AddMarks(std::span<const uint8_t> marks, uint8_t* into);

}  // namespace quern
