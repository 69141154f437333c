#include "query/worker_pool.h"

#include <csignal>
#include <utility>

#include "query/pool_session.h"

namespace quern {
namespace {

// V8 collects the contexts of past queries only every few thousand, and an idle worker never gives
// memory back. Replacing workers at these marks keeps a server's memory flat.
constexpr uint32_t kQueriesPerWorker = 500;
constexpr uint64_t kMaxIdleMemory = 512 << 20;

}  // namespace

WorkerPool::WorkerPool(PoolOptions options) : options_(std::move(options)) {
  std::signal(SIGPIPE, SIG_IGN);
  ReuseFreedMemory();
  while (idle_.size() < options_.width) idle_.push_back(Start());
  KeepWarm();
}

std::unique_ptr<Session> WorkerPool::Open(std::function<void()> heartbeat) {
  return std::make_unique<PoolSession>(*this, std::move(heartbeat));
}

std::unique_ptr<WorkerProcess> WorkerPool::Lease(bool first) {
  const std::scoped_lock lock(mutex_);
  if (!first && leased_ >= 2 * options_.width) return nullptr;
  while (!idle_.empty() && !idle_.back()->Alive()) idle_.pop_back();
  if (idle_.empty()) idle_.push_back(Start());
  std::unique_ptr<WorkerProcess> worker = std::move(idle_.back());
  idle_.pop_back();
  ++leased_;
  KeepWarm();
  return worker;
}

void WorkerPool::Return(std::unique_ptr<WorkerProcess> worker) {
  if (worker &&
      (worker->CountQuery() >= kQueriesPerWorker || worker->HeldMemory() > kMaxIdleMemory)) {
    worker.reset();
  }
  const std::scoped_lock lock(mutex_);
  --leased_;
  if (worker) idle_.push_back(std::move(worker));
  KeepWarm();
}

std::unique_ptr<WorkerProcess> WorkerPool::Start() const {
  return std::make_unique<WorkerProcess>(options_.program, options_.worker_memory,
                                         options_.more_arguments);
}

void WorkerPool::KeepWarm() {
  try {
    while (options_.keep_warm && (idle_.empty() || idle_.size() + leased_ <= options_.width)) {
      idle_.push_front(Start());
    }
  } catch (const Error&) {
    // Nobody needs that worker yet. The query that does will try again, and report the cause.
  }
}

}  // namespace quern
