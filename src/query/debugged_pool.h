#pragma once

#include <cstdint>
#include <memory>

#include "query/worker_pool.h"

namespace quern {

// Runs a query on one worker that a debugger attaches to. Probes of merging reducers run on
// `others`, so that breakpoints stop only at the calls that make the result.
class DebuggedPool : public Executor {
 public:
  // With `pause`, the debugger stops at the start of main(). `others` outlives this.
  DebuggedPool(WorkerPool& others, uint16_t port, bool pause);

  std::unique_ptr<Session> Open(std::function<void()> heartbeat) override;

 private:
  WorkerPool& others_;
  WorkerPool debugged_;
};

}  // namespace quern
