// Tests that a scan applies to rows while they are still packed.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

namespace quern {

// The numbers from `least` to `most`, or all the others.
struct NumberRange {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  bool outside = false;
  bool nan = true;

  bool Has(double number) const {
    return std::isnan(number) ? nan : (least <= number && number <= most) != outside;
  }
  bool operator==(const NumberRange&) const = default;
};

// The values that pass in one column, which is the time, the name or a property.
struct ColumnTest {
  uint32_t column = 0;
  // 1 or 0 for each fixed code, and each entry of the column's dictionary.
  std::vector<uint8_t> codes;
  NumberRange numbers;  // Those that pass, if kNumberCode does.
  bool texts = false;   // Whether loose strings and nested values pass.
};

// A row passes if it passes a test of each list.
using RowTests = std::vector<std::vector<ColumnTest>>;

}  // namespace quern
