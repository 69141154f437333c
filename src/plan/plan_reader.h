// Reads the data that the runtime builds while main() runs.
#pragma once

#include <string>
#include <vector>

#include "base/value.h"
#include "plan/plan.h"

namespace quern {

// Leaves Plan::callbacks empty.
Plan ReadPlan(const Value& data);
Accessor ReadAccessor(const Value& data);
std::vector<std::string> ReadStrings(const Value& list);

}  // namespace quern
