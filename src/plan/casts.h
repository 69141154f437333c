// The casts that selectors and the to_* mappers share.
#pragma once

#include "base/value.h"

namespace quern {

// Null and undefined stay. A date takes its 19-character form, and a nested value its JSON text.
Value CastToString(const Value& value);

// Decimal text is parsed, a date or datetime text gives seconds, and a boolean 1 or 0. Whatever
// else is not a number gives undefined.
Value CastToNumber(const Value& value);

// False for undefined, null, false, 0, NaN, "" and "false".
bool CastToBoolean(const Value& value);

}  // namespace quern
