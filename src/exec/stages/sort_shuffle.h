#pragma once

#include <memory>

#include "exec/context.h"
#include "exec/stages/shuffle.h"

namespace quern {

// sortAsc and sortDesc. `key` is a native column, and `elements` is projected.
std::unique_ptr<Shuffle> MakeSortShuffle(Context& context, const Shape& key, bool descending,
                                         const Shape& elements);

}  // namespace quern
