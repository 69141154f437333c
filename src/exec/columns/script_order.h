#pragma once

#include "base/value.h"

namespace quern {

// The fields of its objects as JavaScript keeps them: indexes first, and each name once.
Value InScriptOrder(const Value& value);

}  // namespace quern
