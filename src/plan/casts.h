// The casts that selectors and the to_* mappers share.
#pragma once

#include "base/value.h"

namespace quern {

Value CastToString(const Value& value);
Value CastToNumber(const Value& value);
bool CastToBoolean(const Value& value);

}  // namespace quern
