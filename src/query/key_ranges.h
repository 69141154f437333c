#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "query/executor.h"

namespace quern {

// Divides the work of reading `blocks` into tasks, as their routes say. Key ranges are in key
// order, with about `task_rows` rows each, or more where there would be hundreds of tasks or they
// would mostly read the same blocks. The division depends on nothing else, so that results do not
// depend on the number of workers. There is at least one task. Only the keys and blocks of each are
// set.
std::vector<TaskOrder> DivideBlocks(std::span<const Block> blocks, uint64_t task_rows);

}  // namespace quern
