#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "worker/protocol.h"

namespace quern {

// A running worker program and the pipes to it. Destroying this kills it.
class WorkerProcess {
 public:
  // Returns without waiting for the program to load.
  WorkerProcess(const std::string& program, uint64_t memory,
                std::vector<std::string> more_arguments);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess() { Reap(); }

  // A dead worker shows in the next Receive.
  void Send(const Request& request, std::span<const Block* const> blocks = {}) const;
  // Blocks. Gives nothing if the worker has died.
  std::optional<Reply> Receive() const;

  // Polls as readable once a reply has begun, or the worker has died.
  int reply_descriptor() const { return replies_.parent; }
  // Only for a worker that owes no reply.
  bool Alive() const;

  // Counts one more query, and returns how many the worker has served.
  uint32_t CountQuery() { return ++queries_; }
  // Resident bytes, other than mapped files.
  uint64_t HeldMemory() const;

  void Kill() const;
  // Kills the worker unless it is dead, and returns its status as waitpid gives it.
  int Reap();

 private:
  struct Pipe {
    explicit Pipe(bool parent_writes);
    Pipe(const Pipe&) = delete;
    Pipe& operator=(const Pipe&) = delete;
    ~Pipe();

    int parent = -1;
    int child = -1;
  };

  Pipe requests_{/*parent_writes=*/true};
  Pipe replies_{/*parent_writes=*/false};
  pid_t pid_ = 0;  // 0 once reaped.
  int status_ = 0;
  uint32_t queries_ = 0;
};

}  // namespace quern
