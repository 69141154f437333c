#pragma once

#include "formats/record.h"

namespace quern {

// Sets the kind and the number of a cell from its text. A code that a number would not give back,
// such as 00123, +4420 or one of 16 digits, stays a string. `decimal_comma` says that 1,5 is 1.5.
void TypeCell(bool decimal_comma, Field& cell);

}  // namespace quern
