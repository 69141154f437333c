// What both front doors give a script besides its text.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/value.h"

namespace quern {

// Throws kUsage unless `text` is a JSON object.
Value ParseParams(std::string_view text);

}  // namespace quern
