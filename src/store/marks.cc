#include "store/marks.h"

#include <algorithm>

#include "store/batch.h"
#include "store/vectorised.h"

namespace quern {

CellTest::CellTest(const ColumnTest& test) : ColumnTest(test) {
  const auto add = [this](int64_t code) {
    if (ranges.empty() || ranges.back().second != code - 1) ranges.emplace_back(code, code);
    ranges.back().second = code;
  };
  if (texts) {
    add(static_cast<int32_t>(kLooseCode));
    add(static_cast<int32_t>(kNestedCode));
  }
  const bool all_numbers = numbers == NumberRange();
  for (auto at = std::ranges::find(codes, 1); at != codes.end();
       at = std::find(at + 1, codes.end(), 1)) {
    if (at - codes.begin() != kNumberCode || all_numbers) add(at - codes.begin());
  }
}

bool CellTest::MayPass(double least, double most) const {
  if (codes[kNumberCode] == 0) return false;
  if (numbers.outside) return least < numbers.least || numbers.most < most;
  return least <= numbers.most && numbers.least <= most;
}

Buffer<uint8_t> NewMarks(size_t count, uint8_t mark) {
  Buffer<uint8_t> marks(count);
  std::ranges::fill(marks, mark);
  return marks;
}

QUERN_VECTORISED void KeepMarks(std::span<const uint8_t> marks, uint8_t* __restrict into) {
  for (size_t i = 0; i < marks.size(); ++i) into[i] &= marks[i];
}

QUERN_VECTORISED size_t CountMarks(std::span<const uint8_t> marks) {
  uint32_t count = 0;
  for (const uint8_t mark : marks) count += mark;
  return count;
}

QUERN_VECTORISED void AddMarks(std::span<const uint8_t> marks, uint8_t* __restrict into) {
  for (size_t i = 0; i < marks.size(); ++i) into[i] |= marks[i];
}

}  // namespace quern
