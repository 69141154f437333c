#pragma once

#include "formats/record.h"

namespace quern {

enum class DecimalMark : uint8_t {
  kPoint,   // 1.200 is 1.2, and 1,200 is 1200.
  kComma,   // The reverse.
  kEither,  // Both are 1.2.
};

// The mark that `text` has, if it is a number with only one reading, such as 2,5. Else kEither.
DecimalMark MarkOf(std::string_view text);

// Sets the kind and the number of a cell from its text. A code that a number would not give back,
// such as 00123, +4420 or one of 16 digits, stays a string.
void TypeCell(DecimalMark mark, Field& cell);

}  // namespace quern
