#include "cli/resource_flags.h"

#include <algorithm>
#include <cstdlib>

#include "base/units.h"

namespace quern {
namespace {

constexpr uint64_t kLeastWorkerMemory = 64 << 20;
constexpr uint64_t kUsualLeastMemory = 80 << 20;
constexpr uint64_t kCoordinatorMemory = 128 << 20;

}  // namespace

void ResourceFlags::Declare(Flags& flags) {
  flags.Count("--workers", "Worker processes for a query (default: one for each core)", workers, 1,
              1024);
  flags.Size("--memory", "The memory that all of a query's processes share, such as 2G", memory);
  flags.Duration("--timeout", "Stop a query after this long, such as 30s", timeout);
  flags.Add({"--temp-dir", "DIR", "For temporary files (default: $TMPDIR, or /var/tmp)",
             [](const std::string& folder) { setenv("TMPDIR", folder.c_str(), /*replace=*/1); }});
  flags.Size("--max-temp", "The most that one stage may write there", temporary_bytes);
}

PoolOptions ResourceFlags::Pool() const {
  PoolOptions options;
  if (workers != 0) options.width = workers;
  if (memory == 0) return options;
  if (workers == 0) {
    options.width = std::clamp<uint64_t>(memory / kUsualLeastMemory, 1, options.width);
  }
  options.worker_memory = (memory - std::min(memory / 8, kCoordinatorMemory)) / options.width;
  if (memory / options.width < kLeastWorkerMemory) {
    throw Error(ErrorCode::kUsage, "--memory must allow at least {} for each worker",
                FormatSize(kLeastWorkerMemory));
  }
  return options;
}

QueryLimits ResourceFlags::Limits() const { return {timeout, temporary_bytes}; }

}  // namespace quern
