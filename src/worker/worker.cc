#include "worker/worker.h"

#include <poll.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <new>

#include "behavior/extension.h"
#include "cloud/any_file_system.h"
#include "exec/routines/compiled_routine.h"
#include "files/extension.h"
#include "mine/extension.h"
#include "store/empty_snapshot.h"
#include "store/stored_snapshot.h"
#include "stream/extension.h"
#include "worker/batch_server.h"
#include "worker/frame.h"
#include "worker/prepared_query.h"
#include "worker/watchdog.h"

namespace quern {
namespace {

constexpr int kIdleCheckMs = 1000;

[[noreturn]] void OutOfMemory() { std::_Exit(kOutOfMemoryExitStatus); }

Failure CurrentFailure() {
  try {
    throw;
  } catch (const UncaughtException& error) {
    return {error.code(), error.what(), error.fault()};
  } catch (const MissedProperties& error) {
    return {error.code(), error.what(), {}, error.names()};
  } catch (const OversizedBatch& error) {
    return {.code = error.code(), .message = error.what(), .oversized_batch = true};
  } catch (const Error& error) {
    return {error.code(), error.what()};
  } catch (const std::bad_alloc&) {
    OutOfMemory();
  } catch (const std::exception& error) {
    return {ErrorCode::kInternal, fmt::format("internal error: {}", error.what())};
  }
}

class Worker {
 public:
  Worker(uint64_t memory_bytes, std::optional<DebuggerPort> debugger)
      : memory_bytes_(memory_bytes), host_(memory_bytes / 4 * 3, OutOfMemory, debugger) {
    AddFileSources(extensions_);
    AddMining(extensions_);
    AddBehavior(extensions_);
    AddStreaming(extensions_);
  }

  void Finish() {
    query_.reset();
    pollfd next{STDIN_FILENO, POLLIN, 0};
    while (poll(&next, 1, 0) == 0 && host_.Tidy()) {
    }
    // Files that are mapped take room on the disk even once they are removed.
    while (snapshot_ && poll(&next, 1, kIdleCheckMs) == 0) {
      if (!SnapshotIsCurrent()) snapshot_.reset();
    }
  }

  Reply Answer(Request request) {
    Reply reply;
    try {
      Dispatch(std::move(request), reply);
    } catch (const std::exception&) {
      reply = {.failure = CurrentFailure()};
    }
    if (query_) {
      Logs logs = query_->TakeLogs();
      reply.logs = std::move(logs.entries);
      reply.logs_left_out = logs.left_out;
    }
    return reply;
  }

 private:
  void Dispatch(Request request, Reply& reply) {
    if (request.kind == Request::Kind::kPrepare) {
      query_.reset();
      OpenSnapshot(request.query);
      query_.emplace(host_, extensions_, std::move(request.query), snapshot_, memory_bytes_)
          .Prepare(reply);
    } else if (request.kind == Request::Kind::kTask) {
      const auto start = std::chrono::steady_clock::now();
      query_.value().Run(request.task, reply);
      reply.seconds =
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    } else {
      query_.value().Explain(request.task, reply);
    }
  }

  // The last one is kept, with its mappings and verified pages, for as long as it is current.
  void OpenSnapshot(const QuerySpec& spec) {
    if (snapshot_ && store_ == spec.store && token_ == spec.snapshot) return;
    snapshot_ = EmptySnapshot();
    store_ = spec.store;
    token_.clear();
    generation_.reset();
    if (spec.snapshot.empty()) return;
    store_files_ = SharingFileSystem(spec.query_folder);
    Version version = Version::Named({*store_files_, store_}, spec.snapshot);
    version.pin.reset();  // The coordinator keeps the files for as long as a query needs them.
    generation_ = version.manifest.generation;
    snapshot_ = std::make_shared<StoredSnapshot>(std::move(version));
    token_ = spec.snapshot;
  }

  bool SnapshotIsCurrent() const try {
    return generation_ && generation_ == StoreDirectory(*store_files_, store_).CurrentGeneration();
  } catch (const Error&) {
    return false;
  }

  const uint64_t memory_bytes_;
  ScriptHost host_;
  Extensions extensions_;
  std::string store_;
  std::string token_;
  std::optional<uint64_t> generation_;
  std::unique_ptr<FileSystem> store_files_;
  std::shared_ptr<const Snapshot> snapshot_;
  std::optional<PreparedQuery> query_;
};

}  // namespace

void ServeRequests(uint64_t memory_bytes, std::optional<DebuggerPort> debugger) {
  StartWatchdog(STDIN_FILENO, memory_bytes, OutOfMemory);
  Worker worker(memory_bytes, debugger);
  while (std::optional<Request> request = ReadRequest(STDIN_FILENO)) {
    if (request->kind == Request::Kind::kPrepare) RemoveIfAbandoned(request->query.query_folder);
    if (request->kind == Request::Kind::kFinish) {
      RemoveIfAbandoned("");
      worker.Finish();
    } else if (!WriteReply(STDOUT_FILENO, worker.Answer(std::move(*request)))) {
      break;
    }
  }
  ExitAbandoned();
}

void ServeSpark(uint64_t memory_bytes) {
  StartWatchdog(STDIN_FILENO, memory_bytes, OutOfMemory);
  Worker worker(memory_bytes, {});
  ServeBatches(std::bind_front(&Worker::Answer, &worker));
}

}  // namespace quern
