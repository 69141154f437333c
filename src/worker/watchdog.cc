#include "worker/watchdog.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <thread>

namespace quern {
namespace {

constexpr int kIntervalMs = 20;

// The fields of statm are pages: in all, resident, and resident in files.
uint64_t PrivateBytes(int statm) {
  std::array<char, 128> text{};
  if (pread(statm, text.data(), text.size() - 1, 0) <= 0) return 0;
  char* next = text.data();
  std::array<uint64_t, 3> pages{};
  for (uint64_t& field : pages) field = std::strtoull(next, &next, 10);
  return (pages[1] - pages[2]) * sysconf(_SC_PAGESIZE);
}

}  // namespace

void StartWatchdog(int input, uint64_t memory_bytes, void (*out_of_memory)()) {
  std::thread([=] {
    const int statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    pollfd hang_up{.fd = input, .events = POLLRDHUP};
    while (poll(&hang_up, 1, kIntervalMs) <= 0) {
      if (PrivateBytes(statm) > memory_bytes) out_of_memory();
    }
    std::_Exit(0);
  }).detach();
}

}  // namespace quern
