#pragma once

#include <cmath>
#include <string_view>

#include "base/value.h"

namespace quern {

// An option that may be infinite, which JSON writes as null.
inline double LimitOf(const Value& options, std::string_view name) {
  const Value limit = options.Member(name);
  return limit.nullish() ? HUGE_VAL : limit.number();
}

}  // namespace quern
