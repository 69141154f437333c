#pragma once

#include <cstdint>
#include <optional>

#include "script/session.h"

namespace quern {

// Answers the requests of protocol.h, on standard input and output, until the input closes.
[[noreturn]] void ServeRequests(uint64_t memory_bytes, std::optional<DebuggerPort> debugger);

// The same for the batches of batch.h.
[[noreturn]] void ServeSpark(uint64_t memory_bytes);

}  // namespace quern
