#include "worker/worker.h"

#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <new>

#include "base/units.h"
#include "worker/frame.h"
#include "worker/prepared_query.h"
#include "worker/watchdog.h"

namespace quern {
namespace {

// What to answer if memory runs out: set while a request is being worked on. Any thread may be the
// one that notices, so the mutex also guards standard output.
std::mutex reply_mutex;
std::optional<std::string> out_of_memory_message;

[[noreturn]] void OutOfMemory() {
  const std::unique_lock lock(reply_mutex, std::try_to_lock);
  if (!lock || !out_of_memory_message) std::_Exit(kOutOfMemoryExitStatus);
  WriteReply(STDOUT_FILENO, {.failure = Failure{ErrorCode::kSizeLimit, *out_of_memory_message}});
  std::_Exit(0);
}

Failure CurrentFailure() {
  try {
    throw;
  } catch (const UncaughtException& error) {
    return {error.code(), error.what(), error.fault()};
  } catch (const MissedProperties& error) {
    return {error.code(), error.what(), {}, error.names()};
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
  explicit Worker(uint64_t memory_bytes)
      : memory_bytes_(memory_bytes), host_(memory_bytes / 4 * 3, OutOfMemory) {}

  // Returns false once there is no one to answer.
  bool Handle(Request request) {
    if (request.kind == Request::Kind::kFinish) {
      query_.reset();
      host_.Tidy();
      return true;
    }
    ExpectOutOfMemory(request);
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
    const std::scoped_lock lock(reply_mutex);
    out_of_memory_message.reset();
    return WriteReply(STDOUT_FILENO, std::move(reply));
  }

 private:
  void ExpectOutOfMemory(const Request& request) const {
    const std::string advice =
        request.kind == Request::Kind::kTask && query_ ? query_->MemoryAdvice(request.task) : "";
    const std::scoped_lock lock(reply_mutex);
    out_of_memory_message =
        fmt::format("the query ran out of memory: a worker may use {}. {}",
                    FormatSize(memory_bytes_), advice.empty() ? "Raise --memory." : advice);
  }

  void Dispatch(Request request, Reply& reply) {
    if (request.kind == Request::Kind::kPrepare) {
      query_.reset();
      OpenSnapshot(request.query);
      query_.emplace(host_, std::move(request.query), snapshot_).Prepare(reply);
    } else if (request.kind == Request::Kind::kTask) {
      query_.value().Run(request.task, reply);
    } else {
      query_.value().Explain(request.task, reply);
    }
  }

  // The last one is kept, with its mappings and verified pages, for as long as it is current.
  void OpenSnapshot(const QuerySpec& spec) {
    if (snapshot_ && store_ == spec.store && snapshot_->token() == spec.snapshot) return;
    snapshot_ = Snapshot::Open(LocalFileSystem(), spec.store, spec.snapshot);
    store_ = spec.store;
  }

  uint64_t memory_bytes_;
  ScriptHost host_;
  std::string store_;
  std::shared_ptr<const Snapshot> snapshot_;
  std::optional<PreparedQuery> query_;
};

}  // namespace

void ServeRequests(uint64_t memory_bytes) {
  StartWatchdog(STDIN_FILENO, memory_bytes, OutOfMemory);
  Worker worker(memory_bytes);
  while (std::optional<Request> request = ReadRequest(STDIN_FILENO)) {
    if (!worker.Handle(std::move(*request))) break;
  }
  std::_Exit(0);  // Unwinding a large query would only keep the coordinator waiting.
}

}  // namespace quern
