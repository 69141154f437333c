#pragma once

#include <memory>

#include "exec/stages/shuffle.h"

namespace quern {

// Groups within a task, and passes the groups on, in no order, when memory is full and at the end.
std::shared_ptr<Operator> MakeCombiner(std::shared_ptr<Shuffle> groups);

}  // namespace quern
