#include "cli/output_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <utility>

#include "base/error.h"
#include "base/process.h"
#include "cloud/any_file_system.h"
#include "cloud/object_store.h"

namespace quern {

namespace fs = std::filesystem;

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  if (path_ == "-") {
    // A larger pipe wakes its reader less often. This fails harmlessly on anything else.
    fcntl(descriptor(), F_SETPIPE_SZ, 1 << 20);
    return;
  }
  const fs::file_status old = fs::status(path_);
  // These name a descriptor, whose file must not be replaced even if it is a regular one.
  const bool descriptor = path_.starts_with("/dev/std") || path_.starts_with("/dev/fd/");
  if (descriptor || (fs::exists(old) && !fs::is_regular_file(old))) {
    file_ = std::fopen(path_.c_str(), "ae");
  } else {
    const bool remote = IsS3(path_);
    if (remote) S3().Head(path_);  // Fails now if the bucket is out of reach.
    target_ = remote ? fs::path(path_) : fs::weakly_canonical(path_);
    partial_.emplace((remote ? fs::path(TemporaryFolder()) : target_.parent_path()) /
                     fmt::format(".quern-{}-{}", getpid(), fmt::ptr(this)));
    file_ = std::fopen(partial_->path().c_str(), "wxe");
  }
  if (file_ == nullptr) Fail();
  if (partial_ && fs::exists(old)) fs::permissions(partial_->path(), old.permissions());
}

OutputFile::~OutputFile() {
  if (file_ != stdout) std::fclose(file_);
}

void OutputFile::Write(std::string_view bytes) {
  ThrowIfInterrupted();
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) Fail();
}

void OutputFile::Flush() {
  if (std::fflush(file_) != 0) Fail();
}

void OutputFile::Commit() {
  Flush();
  if (!partial_) return;
  if (adopted_ && !IsS3(*adopted_)) {
    std::error_code not_ours;
    fs::permissions(*adopted_, fs::status(partial_->path()).permissions(), not_ours);
  }
  AnyFileSystem().Rename(adopted_.value_or(partial_->path()), target_);
}

void OutputFile::Fail() const {
  if (errno == EPIPE) Interrupt(SIGPIPE);
  ThrowErrno("cannot write " + (path_ == "-" ? "the output" : path_));
}

}  // namespace quern
