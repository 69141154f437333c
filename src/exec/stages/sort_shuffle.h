#pragma once

#include <memory>

#include "exec/context.h"
#include "exec/stages/shuffle.h"

namespace quern {

// sortAsc and sortDesc. `key` is a native column, and `elements` is projected.
// It may drop those that come after the first `wanted`.
std::unique_ptr<Shuffle> MakeSortShuffle(Context& context, const Shape& key, bool descending,
                                         const Shape& elements, uint64_t wanted);

}  // namespace quern
