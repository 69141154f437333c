#pragma once

#include <string_view>

#include "base/value.h"

namespace quern {

// Throws kUsage unless `text` is a JSON object.
Value ParseParams(std::string_view text);

}  // namespace quern
