#pragma once

#include <cstdint>
#include <string>

#include "ingest/import.h"

namespace quern {

// Runs the function `transform` of a script, in worker processes. `memory` is for all of them, and
// 0 leaves it to the default. The result throws kScript if the script cannot be run.
RecordTransform LoadTransform(const std::string& path, uint64_t memory);

}  // namespace quern
