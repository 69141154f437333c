#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/value.h"

namespace quern {

// A test that a script makes of a stored record, with JavaScript's meaning.
struct Condition {
  enum class Kind : uint8_t {
    // Of the parts.
    kAll,
    kAny,
    // Of the value at `path`.
    kTruthy,
    // Of that value and `constant`, a primitive. For the last four, it is a number.
    kTypeOf,
    kStrictEqual,
    kEqual,
    kLess,
    kLessOrEqual,
    kGreater,
    kGreaterOrEqual,
  };
  Kind kind = Kind::kAll;
  std::vector<std::string> path;
  Value constant;
  bool negated = false;  // Never set if there are parts.
  std::vector<Condition> parts;
};

}  // namespace quern
