// What both front doors give a script besides its text.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/value.h"

namespace quern {

// Throws kUsage unless `text` is a JSON object.
Value ParseParams(std::string_view text);

// UTC milliseconds.
int64_t CurrentTime();

}  // namespace quern
