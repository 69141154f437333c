#include "base/process.h"

#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace quern {
std::string VariableOr(const char* name, const std::string& otherwise) {
  const char* const value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

std::string SiblingProgram(std::string_view name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

std::string CertificateFile() {
  return VariableOr("SSL_CERT_FILE", SiblingProgram("quern-cacert.pem"));
}

std::string TemporaryFolder() { return VariableOr("TMPDIR", "/var/tmp"); }

uint32_t UsableCores() {
  cpu_set_t allowed;
  uint64_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                       ? CPU_COUNT(&allowed)
                       : sysconf(_SC_NPROCESSORS_ONLN);
  uint64_t quota = 0;
  uint64_t period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period) {
    cores = std::min(cores, (quota + period - 1) / period);
  }
  return static_cast<uint32_t>(cores);
}

uint64_t UsableMemory() {
  const uint64_t installed = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  uint64_t limit = 0;
  return std::ifstream("/sys/fs/cgroup/memory.max") >> limit ? std::min(limit, installed)
                                                             : installed;
}

void ReuseFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
}

// The fields of statm are pages: in all, resident, and resident in files.
uint64_t PrivateMemory() {
  static const int statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  std::array<char, 128> text{};
  if (pread(statm, text.data(), text.size() - 1, 0) <= 0) return 0;
  char* next = text.data();
  std::array<uint64_t, 3> pages{};
  for (uint64_t& field : pages) field = std::strtoull(next, &next, 10);
  return (pages[1] - pages[2]) * sysconf(_SC_PAGESIZE);
}

void ReleaseFreedMemory() { malloc_trim(0); }

}  // namespace quern
