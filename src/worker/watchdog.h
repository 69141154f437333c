#pragma once

#include <cstdint>

namespace quern {

// Starts a thread that ends the process when `input` is closed at its other end, and calls
// `out_of_memory` when the process holds more than `memory_bytes`, mapped files aside. One measure
// thus covers V8's heap, its ArrayBuffers and native operators.
void StartWatchdog(int input, uint64_t memory_bytes, void (*out_of_memory)());

}  // namespace quern
