#pragma once

#include <algorithm>
#include <cstdint>

#include "exec/environment.h"

namespace quern {

// The most entries that a table which lasts from batch to batch may have, to keep to --memory.
inline uint64_t TableLimit(const TaskEnvironment& environment) {
  return std::max<uint64_t>(1024, environment.memory / 4096);
}

}  // namespace quern
