#pragma once

#include <cstddef>
#include <functional>

namespace quern {

// Calls `work` with each index below `count`, starting them in order, on up to `threads` threads
// of which the caller's is one. After a call throws no more are started, and the exception of the
// lowest index is rethrown.
void ParallelFor(size_t count, unsigned threads, const std::function<void(size_t)>& work);

}  // namespace quern
