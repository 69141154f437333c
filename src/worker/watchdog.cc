#include "worker/watchdog.h"

#include <poll.h>

#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <thread>

#include "base/process.h"

namespace quern {
namespace {

constexpr int kIntervalMs = 20;

std::mutex folder_mutex;
std::string doomed_folder;

}  // namespace

void StartWatchdog(int input, uint64_t memory_bytes, void (*out_of_memory)()) {
  std::thread([=] {
    pollfd hang_up{.fd = input, .events = POLLRDHUP};
    while (poll(&hang_up, 1, kIntervalMs) <= 0) {
      if (PrivateMemory() > memory_bytes) out_of_memory();
    }
    ExitAbandoned();
  }).detach();
}

void RemoveIfAbandoned(std::string folder) {
  const std::scoped_lock lock(folder_mutex);
  doomed_folder = std::move(folder);
}

void ExitAbandoned() {
  const std::scoped_lock lock(folder_mutex);
  // Other workers are removing the same files, and one that vanishes stops a removal short.
  std::error_code error;
  for (int tries = 0; tries < 100 && !doomed_folder.empty() && (tries == 0 || error); ++tries) {
    std::filesystem::remove_all(doomed_folder, error);
  }
  std::_Exit(0);  // Unwinding a large query would only keep the coordinator waiting.
}

}  // namespace quern
