#include "base/file_system.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <utility>

#include "base/error.h"
#include "base/unnamed_file.h"

namespace quern {
namespace {

// An open file, and its path for messages.
class Handle {
 public:
  Handle(int fd, std::string path) : fd_(fd), path_(std::move(path)) {
    if (fd_ < 0) Fail("open");
  }
  Handle(const std::string& path, int flags)
      : Handle(open(path.c_str(), flags | O_CLOEXEC, 0666), path) {}
  Handle(Handle&& other) noexcept
      : fd_(std::exchange(other.fd_, -1)), path_(std::move(other.path_)) {}
  ~Handle() {
    if (fd_ >= 0) close(fd_);
  }

  int fd() const { return fd_; }

  // Makes a system call, again if a signal interrupts it.
  template <typename Call>
  size_t Try(std::string_view verb, Call call) const {
    const auto result = TEMP_FAILURE_RETRY(call());
    if (result < 0) Fail(verb);
    return result;
  }
  struct stat Stat() const {
    struct stat status{};
    Try("examine", [&] { return fstat(fd_, &status); });
    return status;
  }
  [[noreturn]] void Fail(std::string_view verb) const {
    ThrowErrno(fmt::format("cannot {} {}", verb, path_));
  }

 private:
  int fd_;
  std::string path_;
};

class LocalFile final : public ByteStream,
                        public WritableFile,
                        public ScratchFile,
                        public FileLock {
 public:
  explicit LocalFile(Handle file) : file_(std::move(file)) {}

  size_t Read(char* into, size_t size) override {
    return file_.Try("read", [&] { return read(file_.fd(), into, size); });
  }
  void Append(std::string_view bytes) override {
    while (!bytes.empty()) {
      bytes.remove_prefix(
          file_.Try("write", [&] { return write(file_.fd(), bytes.data(), bytes.size()); }));
    }
  }
  void Sync() override {
    file_.Try("sync", [&] { return fdatasync(file_.fd()); });
  }
  void Write(uint64_t offset, std::string_view bytes) override {
    for (size_t done = 0; done < bytes.size();) {
      done += file_.Try("write", [&] {
        return pwrite(file_.fd(), &bytes[done], bytes.size() - done,
                      static_cast<off_t>(offset + done));
      });
    }
  }
  std::string Read(uint64_t offset, size_t size) override {
    std::string bytes(size, '\0');
    for (size_t done = 0; done < size;) {
      const size_t count = file_.Try("read", [&] {
        return pread(file_.fd(), &bytes[done], size - done, static_cast<off_t>(offset + done));
      });
      Check(count > 0, "a scratch file holds what was written to it");
      done += count;
    }
    return bytes;
  }

 private:
  Handle file_;
};

class LocalMapping final : public MappedFile {
 public:
  explicit LocalMapping(const Handle& file) : size_(file.Stat().st_size) {
    if (size_ == 0) return;
    start_ = mmap(nullptr, size_, PROT_READ, MAP_SHARED, file.fd(), 0);
    if (start_ == MAP_FAILED) file.Fail("map");
  }
  LocalMapping(const LocalMapping&) = delete;
  ~LocalMapping() override {
    if (size_ > 0) munmap(start_, size_);
  }

  std::string_view bytes() const override { return {static_cast<char*>(start_), size_}; }

 private:
  void* start_ = nullptr;
  size_t size_;
};

class Local final : public FileSystem {
 public:
  std::optional<FileStatus> Status(const std::string& path) override {
    struct stat status{};
    if (stat(path.c_str(), &status) == 0) {
      return FileStatus{S_ISDIR(status.st_mode), static_cast<uint64_t>(status.st_size),
                        (status.st_mtim.tv_sec * 1'000'000'000) + status.st_mtim.tv_nsec};
    }
    if (errno != ENOENT && errno != ENOTDIR) ThrowErrno("cannot examine " + path);
    return {};
  }

  std::vector<std::string> List(const std::string& directory) override {
    std::vector<std::string> names;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(directory, error)) {
      names.push_back(entry.path().filename());
    }
    if (error) throw Error(ErrorCode::kIo, "cannot list {}: {}", directory, error.message());
    std::ranges::sort(names);
    return names;
  }

  std::unique_ptr<ByteStream> Open(const std::string& path) override {
    return std::make_unique<LocalFile>(
        path == "-" ? Handle(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "standard input")
                    : Handle(path, O_RDONLY));
  }
  std::unique_ptr<MappedFile> Map(const std::string& path) override {
    return std::make_unique<LocalMapping>(Handle(path, O_RDONLY));
  }
  std::unique_ptr<WritableFile> Create(const std::string& path) override {
    return std::make_unique<LocalFile>(Handle(path, O_WRONLY | O_CREAT | O_TRUNC));
  }
  std::unique_ptr<WritableFile> OpenToAppend(const std::string& path) override {
    return std::make_unique<LocalFile>(Handle(path, O_WRONLY | O_APPEND));
  }
  std::unique_ptr<ScratchFile> CreateScratch(const std::string& directory) override {
    return std::make_unique<LocalFile>(
        Handle(UnnamedFile(directory).Duplicate(), "a scratch file in " + directory));
  }

  bool MakeDirectory(const std::string& path) override {
    if (const auto status = Status(path); status && status->directory) return false;
    std::filesystem::path full = std::filesystem::absolute(path);
    if (!full.has_filename()) full = full.parent_path();
    MakeDirectory(full.parent_path());
    const bool made = mkdir(path.c_str(), 0777) == 0;
    if (!made && errno != EEXIST) ThrowErrno("cannot create " + path);
    SyncDirectory(full.parent_path());
    return made;
  }
  void Rename(const std::string& from, const std::string& to) override {
    if (rename(from.c_str(), to.c_str()) != 0) ThrowErrno("cannot rename " + from);
  }
  void Remove(const std::string& path) override {
    if (remove(path.c_str()) != 0 && errno != ENOENT) ThrowErrno("cannot remove " + path);
  }
  void SyncDirectory(const std::string& path) override {
    const Handle directory(path, O_RDONLY | O_DIRECTORY);
    directory.Try("sync", [&] { return fsync(directory.fd()); });
  }

  std::unique_ptr<FileLock> Lock(const std::string& path, LockMode mode) override {
    const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (fd < 0 && errno == ENOENT) return nullptr;
    Handle file(fd, path);
    const int operation = (mode == LockMode::kShared ? LOCK_SH : LOCK_EX) |
                          (mode >= LockMode::kExclusiveIfFree ? LOCK_NB : 0);
    if (TEMP_FAILURE_RETRY(flock(fd, operation)) != 0) {
      if (errno == EWOULDBLOCK) return nullptr;
      file.Fail("lock");
    }
    if (file.Stat().st_nlink == 0) return nullptr;
    return std::make_unique<LocalFile>(std::move(file));
  }
};

}  // namespace

FileSystem& LocalFileSystem() {
  static Local local;
  return local;
}

}  // namespace quern
