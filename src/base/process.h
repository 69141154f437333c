// The running program and its machine.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace quern {

// The path of the program `name` in the folder of the running one.
std::string SiblingProgram(std::string_view name);

// The cores and the bytes of memory that this process may use, within a container's limits.
uint32_t UsableCores();
uint64_t UsableMemory();

// Makes malloc keep freed buffers for reuse. Batches and blocks come and go all the time, and
// giving their memory back to the system would cost a page fault for each page of the next.
void ReuseFreedMemory();

}  // namespace quern
