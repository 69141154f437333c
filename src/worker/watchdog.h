#pragma once

#include <cstdint>
#include <string>

namespace quern {

// Starts a thread that ends the process when the pipe `input` is closed, whatever the script is
// doing, and that calls `out_of_memory` if its private memory goes beyond `memory_bytes`.
void StartWatchdog(int input, uint64_t memory_bytes, void (*out_of_memory)());

// Names the folder, or none, that is to be removed if the coordinator goes away without a word.
void RemoveIfAbandoned(std::string folder);

// Removes that folder, and ends the process.
[[noreturn]] void ExitAbandoned();

}  // namespace quern
