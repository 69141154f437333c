#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <string>

#include "base/process.h"
#include "query/executor.h"
#include "query/worker_process.h"

namespace quern {

struct PoolOptions {
  // The most workers that one query uses.
  uint32_t width = UsableCores();
  // The most bytes that each worker may use.
  uint64_t worker_memory = UsableMemory() / 2;
  // Whether workers outlive their query, with one always waiting for the next.
  bool keep_warm = false;
  std::string program = SiblingProgram("quern-worker");
  std::vector<std::string> more_arguments;
};

// Runs queries on worker processes of this machine. Any thread may call any method.
//
// A worker serves one query at a time, and a task cannot be interrupted. So queries that overlap
// get processes of their own and the operating system shares out the cores, which keeps a short
// query from waiting for a long one. The pool outlives its sessions.
class WorkerPool : public Executor {
 public:
  // Starts the workers, without waiting for them. Makes the process ignore SIGPIPE.
  explicit WorkerPool(PoolOptions options);

  std::unique_ptr<Session> Open(std::function<void()> heartbeat) override;

  const PoolOptions& options() const { return options_; }

 private:
  friend class PoolSession;

  // A query always gets its `first` worker. It gets no other while the cores are well overbooked.
  std::unique_ptr<WorkerProcess> Lease(bool first);
  // Ends a lease. `worker` owes no reply, or is null if it was lost.
  void Return(std::unique_ptr<WorkerProcess> worker);

  std::unique_ptr<WorkerProcess> Start() const;
  void KeepWarm();

  const PoolOptions options_;
  std::mutex mutex_;
  std::deque<std::unique_ptr<WorkerProcess>> idle_;  // The warmest is last.
  uint32_t leased_ = 0;
};

}  // namespace quern
