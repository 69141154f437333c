#pragma once

#include <string>

#include "base/value.h"

namespace quern {

// What --trace prints. `trace` is as in query/trace.h.
std::string TraceText(const Value& trace);

}  // namespace quern
