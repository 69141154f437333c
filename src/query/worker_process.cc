#include "query/worker_process.h"

#include <poll.h>
#include <unistd.h>

#include <fstream>
#include <utility>

#include "base/units.h"
#include "worker/frame.h"

namespace quern {
namespace {

std::vector<std::string> Arguments(const std::string& program, uint64_t memory,
                                   std::vector<std::string> more) {
  more.insert(more.begin(), {program, std::to_string(memory)});
  return more;
}

}  // namespace

WorkerProcess::WorkerProcess(const std::string& program, uint64_t memory,
                             std::vector<std::string> more_arguments)
    : ChildProcess(Arguments(program, memory, std::move(more_arguments))) {}

void WorkerProcess::Send(const Request& request, std::span<const Block* const> blocks) const {
  WriteRequest(request_descriptor(), request, blocks);
}

std::optional<Reply> WorkerProcess::Receive() const { return ReadReply(reply_descriptor()); }

bool WorkerProcess::Alive() const {
  pollfd entry = {reply_descriptor(), POLLIN, 0};
  return poll(&entry, 1, 0) == 0;
}

uint64_t WorkerProcess::HeldMemory() const {
  uint64_t total = 0;
  uint64_t resident = 0;
  uint64_t of_files = 0;
  std::ifstream(fmt::format("/proc/{}/statm", pid())) >> total >> resident >> of_files;
  return (resident - of_files) * sysconf(_SC_PAGESIZE);
}

Error OutOfMemoryError(uint64_t memory) {
  return Error(ErrorCode::kSizeLimit,
               "memory limit exceeded: a worker needed more than its {}; keep less in the script, "
               "or raise --memory",
               FormatSize(memory));
}

}  // namespace quern
