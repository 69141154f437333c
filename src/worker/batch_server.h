#pragma once

#include <functional>

#include "worker/protocol.h"

namespace quern {

// Runs the batches of batch.h, from standard input, until it closes. `answer` does each request.
// The temporary folder is this worker's alone, and goes with it. The one above is its executor's.
[[noreturn]] void ServeBatches(const std::function<Reply(Request)>& answer);

}  // namespace quern
