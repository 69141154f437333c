#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "query/executor.h"

namespace quern {

// A Spark task costs as much as millions of rows do, so each runs several of the engine's. This
// divides `orders` into consecutive batches of about equal work, enough to keep `slots` busy to the
// end and to lose little with an executor. `split_rows` is the work of each task of the first
// stage.
std::vector<std::span<const TaskOrder>> DivideIntoBatches(std::span<const TaskOrder> orders,
                                                          std::span<const uint64_t> split_rows,
                                                          uint32_t slots);

}  // namespace quern
