#pragma once

#include <cstdint>

#include "exec/context.h"

namespace quern {

// The columns of a join's rows. The event's keep their numbers, computed ones included, and the
// profile's follow kProfileColumns.
constexpr uint32_t kJoinUserColumn = 1U << 30;
constexpr uint32_t kHasEventColumn = kJoinUserColumn + 1;
constexpr uint32_t kHasProfileColumn = kJoinUserColumn + 2;
constexpr uint32_t kProfileColumns = kJoinUserColumn + 3;

// Whether a column of a join has one value for all the rows of a user.
constexpr bool IsPerUserColumn(uint32_t column) {
  return column >= kJoinUserColumn && column < Context::kFirstComputedColumn &&
         column != kHasEventColumn;
}

// Evaluates a pure expression of such columns on the first row of each user only.
Expression OncePerUser(Expression pure);

// Merges events, which have users(), with the profiles of the same range of users. Both are in
// user order, and so is the result, which has users() too. Every event is kept.
ColumnBatch Join(const Snapshot& snapshot, ColumnBatch events, ColumnBatch profiles,
                 bool lone_profiles);

}  // namespace quern
