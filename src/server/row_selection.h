#pragma once

#include <cstdint>

#include "base/buffer.h"
#include "plan/selector.h"
#include "store/snapshot.h"

namespace quern {

// The positions of the rows of `table` that `selector` matches.
Buffer<uint32_t> MatchingRows(const Snapshot& snapshot, Table table, const Rows& rows,
                              const Selector& selector);

}  // namespace quern
