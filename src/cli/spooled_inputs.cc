#include "cli/spooled_inputs.h"

#include <cstdlib>
#include <filesystem>
#include <utility>

#include "base/error.h"
#include "base/file_system.h"

namespace quern {
namespace {

bool IsStream(const std::string& path) {
  std::error_code missing;
  return path == "-" || path == "/dev/stdin" || path.starts_with("/dev/fd/") ||
         std::filesystem::is_other(path, missing);
}

void Copy(const std::string& from, const std::string& to) {
  const std::unique_ptr<ByteStream> input = LocalFileSystem().Open(from);
  const std::unique_ptr<WritableFile> output = LocalFileSystem().Create(to);
  std::string buffer(256 << 10, '\0');
  while (const size_t size = input->Read(buffer.data(), buffer.size())) {
    ThrowIfInterrupted();
    output->Append({buffer.data(), size});
  }
}

}  // namespace

SpooledInputs::SpooledInputs(std::vector<std::string> paths) : paths_(std::move(paths)) {
  for (size_t i = 0; i < paths_.size(); ++i) {
    std::string& path = paths_[i];
    if (!IsStream(path)) continue;
    if (!folder_) folder_.emplace(MakeTemporaryFolder());
    const std::string copy = folder_->path() / fmt::format("input-{}", i + 1);
    Copy(std::exchange(path, copy), copy);
  }
}

}  // namespace quern
