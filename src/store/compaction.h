// Merges segments, so that many small writes come to be read as fast as one import.
#pragma once

#include <cstdint>
#include <functional>

#include "store/partition.h"
#include "store/version.h"

namespace quern {

enum class Effort : uint8_t {
  // Merge what is of like size, so that a row is rewritten only a few times.
  kKeepUp,
  // Also fold small segments into the rest of a past month, and empty the log.
  kTidy,
  // As few segments as can be, with no deleted rows, and with users in their present order. Only
  // this one waits for another compaction to end; the others then do nothing.
  kFull,
};

struct CompactionSummary {
  size_t segments_before = 0;
  size_t segments_after = 0;
};

// Changes no result, but for the last bits of a sum. Queries and writes go on meanwhile. `poll` is
// called now and then, from any thread, and may throw to stop it.
CompactionSummary Compact(const StoreDirectory& directory, Effort effort,
                          const Resources& resources, const std::function<void()>& poll);

}  // namespace quern
