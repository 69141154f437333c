#include "base/unnamed_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "base/error.h"

namespace quern {

UnnamedFile::UnnamedFile(const std::string& folder) {
  std::string name = folder + "/scratch-XXXXXX";
  descriptor_.Reset(mkostemp(name.data(), O_CLOEXEC));
  if (!descriptor_.open()) ThrowErrno("cannot make a temporary file in " + folder);
  unlink(name.c_str());
}

int UnnamedFile::Duplicate() const { return fcntl(descriptor_.get(), F_DUPFD_CLOEXEC, 0); }

std::string UnnamedFile::path() const { return fmt::format("/proc/self/fd/{}", descriptor_.get()); }

}  // namespace quern
