#include "cli/resource_flags.h"

#include <algorithm>

#include "base/units.h"

namespace quern {
namespace {

constexpr uint64_t kLeastWorkerMemory = 64 << 20;

}  // namespace

void ResourceFlags::Declare(Flags& flags) {
  flags.Count("--workers", "Worker processes for a query (default: one for each core)", workers, 1,
              1024);
  flags.Size("--memory", "The memory that a query's workers share, such as 2G", memory);
  flags.Duration("--timeout", "Stop a query after this long, such as 30s", timeout);
}

PoolOptions ResourceFlags::Pool() const {
  PoolOptions options;
  if (workers != 0) options.width = workers;
  if (memory == 0) return options;
  if (workers == 0) {
    options.width = std::clamp<uint64_t>(memory / (2 * kLeastWorkerMemory), 1, options.width);
  }
  options.worker_memory = memory / options.width;
  if (options.worker_memory < kLeastWorkerMemory) {
    throw Error(ErrorCode::kUsage, "--memory must allow at least {} for each worker",
                FormatSize(kLeastWorkerMemory));
  }
  return options;
}

QueryLimits ResourceFlags::Limits() const {
  return {.time = timeout, .shuffle_bytes = memory != 0 ? memory : UsableMemory() / 2};
}

}  // namespace quern
