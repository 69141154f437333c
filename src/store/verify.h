#pragma once

#include <cstdint>
#include <functional>

#include "store/version.h"

namespace quern {

struct VerifySummary {
  size_t segments = 0;
  uint64_t rows = 0;
  // Of a write to the log that is under way, or that a crash cut short. No query sees them.
  uint64_t unfinished_bytes = 0;
};

// Reads all that the latest commit holds, and throws kCorrupt if any of it is damaged. `progress`
// is told how many of how many segments are done, from any thread, and may throw.
VerifySummary Verify(const StoreDirectory& directory, unsigned threads,
                     const std::function<void(size_t, size_t)>& progress);

}  // namespace quern
