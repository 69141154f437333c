#pragma once

#include <cstdint>

namespace quern {

// Answers the requests of protocol.h, on standard input and output, until the input closes.
[[noreturn]] void ServeRequests(uint64_t memory_bytes);

}  // namespace quern
