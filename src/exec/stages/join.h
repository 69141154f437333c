#pragma once

#include <cstdint>

#include "exec/context.h"
#include "plan/plan.h"

namespace quern {

// The columns of a join's rows. The event's keep their numbers, computed ones included, and the
// profile's follow kProfileColumns.
constexpr uint32_t kJoinUserColumn = 1U << 30;
constexpr uint32_t kHasEventColumn = kJoinUserColumn + 1;
constexpr uint32_t kHasProfileColumn = kJoinUserColumn + 2;
constexpr uint32_t kProfileColumns = kJoinUserColumn + 3;

// Merges events, which have users(), with the profiles of the same range of users. Both are in
// user order, and so is the result, which has users() too.
ColumnBatch Join(const Snapshot& snapshot, const Source& source, ColumnBatch events,
                 ColumnBatch profiles);

}  // namespace quern
