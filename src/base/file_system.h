// The one door to the disk. Tests put a faulty one in its place.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace quern {

class ByteStream {
 public:
  virtual ~ByteStream() = default;
  // Reads up to `size` bytes. Returns 0 only at the end.
  virtual size_t Read(char* into, size_t size) = 0;
};

// The bytes that a file had when it was mapped. They start at a multiple of 8.
class MappedFile {
 public:
  virtual ~MappedFile() = default;
  virtual std::string_view bytes() const = 0;
  // After MapLazily, makes a part of the bytes readable. What follows it may come too, up to the
  // end of `likely`. Any thread may call this.
  virtual void Fetch(std::string_view /*needed*/, std::string_view /*likely*/) const {}
};

class WritableFile {
 public:
  virtual ~WritableFile() = default;
  virtual void Append(std::string_view bytes) = 0;
  // Makes the bytes, but not the file's name, survive a power cut.
  virtual void Sync() = 0;
};

// A file with no name, which vanishes with the object or the process. Any thread may use it.
class ScratchFile {
 public:
  virtual ~ScratchFile() = default;
  virtual void Write(uint64_t offset, std::string_view bytes) = 0;
  virtual std::string Read(uint64_t offset, size_t size) = 0;
};

// Held until the object or the process ends. It also keeps out other threads of this process.
class FileLock {
 public:
  virtual ~FileLock() = default;
};

// kRetire is kExclusiveIfFree, of a file that is to be removed once no one has it locked as
// kShared.
enum class LockMode : uint8_t { kShared, kExclusive, kExclusiveIfFree, kRetire };

struct FileStatus {
  bool directory = false;
  uint64_t size = 0;
  int64_t modified = 0;  // It changes when the file does.
};

// Any thread may call any method. Failures throw kIo errors that name the path.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  // Nothing if the path does not exist.
  virtual std::optional<FileStatus> Status(const std::string& path) = 0;
  // Names without the directory, sorted.
  virtual std::vector<std::string> List(const std::string& directory) = 0;

  // "-" is standard input.
  virtual std::unique_ptr<ByteStream> Open(const std::string& path) = 0;
  virtual std::unique_ptr<MappedFile> Map(const std::string& path) = 0;
  // For a file that may be far away, and of which only parts are needed. See MappedFile::Fetch.
  virtual std::unique_ptr<MappedFile> MapLazily(const std::string& path) { return Map(path); }

  // Empties the file if it exists.
  virtual std::unique_ptr<WritableFile> Create(const std::string& path) = 0;
  virtual std::unique_ptr<WritableFile> OpenToAppend(const std::string& path) = 0;
  virtual std::unique_ptr<ScratchFile> CreateScratch(const std::string& directory) = 0;

  // Also makes its parents, all durably. Returns false if it was there already.
  virtual bool MakeDirectory(const std::string& path) = 0;
  // Replaces `to` in one step.
  virtual void Rename(const std::string& from, const std::string& to) = 0;
  // Removes a file or an empty directory, if it exists.
  virtual void Remove(const std::string& path) = 0;
  // Makes the names in a directory survive a power cut.
  virtual void SyncDirectory(const std::string& path) = 0;

  // Locks a file or a directory. Null if it does not exist once locked, or if kExclusiveIfFree
  // would have had to wait.
  virtual std::unique_ptr<FileLock> Lock(const std::string& path, LockMode mode) = 0;
};

// The machine's own files.
FileSystem& LocalFileSystem();

}  // namespace quern
