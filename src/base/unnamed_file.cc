#include "base/unnamed_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "base/error.h"

namespace quern {

UnnamedFile::UnnamedFile(const std::string& folder) {
  std::string name = folder + "/scratch-XXXXXX";
  descriptor_ = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor_ < 0) ThrowErrno("cannot make a temporary file in " + folder);
  unlink(name.c_str());
}

UnnamedFile::~UnnamedFile() { close(descriptor_); }

std::string UnnamedFile::path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

}  // namespace quern
