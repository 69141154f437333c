#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "query/child_process.h"
#include "worker/protocol.h"

namespace quern {

// A running worker program.
class WorkerProcess : public ChildProcess {
 public:
  WorkerProcess(const std::string& program, uint64_t memory,
                std::vector<std::string> more_arguments);

  // A dead worker shows in the next Receive.
  void Send(const Request& request, std::span<const Block* const> blocks = {}) const;
  // Blocks. Gives nothing if the worker has died.
  std::optional<Reply> Receive() const;

  // Only for a worker that owes no reply.
  bool Alive() const;

  // Counts one more query, and returns how many the worker has served.
  uint32_t CountQuery() { return ++queries_; }
  // Resident bytes, other than mapped files.
  uint64_t HeldMemory() const;

 private:
  uint32_t queries_ = 0;
};

// For a worker that had `memory`, and ended with kOutOfMemoryExitStatus.
Error OutOfMemoryError(uint64_t memory);

}  // namespace quern
