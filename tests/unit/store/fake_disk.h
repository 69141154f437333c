#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <string>

#include "base/file_system.h"

namespace quern {

// Files in memory, which knows what a power cut would lose.
class FakeDisk final : public FileSystem {
 public:
  // Called before each operation, never from two threads at once. It may throw in its place.
  std::function<void()> before_step;

  // These are not steps.
  void Put(const std::string& path, std::string bytes);
  std::map<std::string, std::string> Files(const std::string& directory);
  std::unique_ptr<FakeDisk> Copy();
  // Each name that is not synced is as it was or as it is, and bytes that are not synced are kept,
  // cut or garbled.
  std::unique_ptr<FakeDisk> AfterPowerCut(std::mt19937& random);

  std::optional<FileStatus> Status(const std::string& path) override;
  std::vector<std::string> List(const std::string& directory) override;
  std::unique_ptr<ByteStream> Open(const std::string& path) override;
  std::unique_ptr<MappedFile> Map(const std::string& path) override;
  std::unique_ptr<WritableFile> Create(const std::string& path) override;
  std::unique_ptr<WritableFile> OpenToAppend(const std::string& path) override;
  std::unique_ptr<ScratchFile> CreateScratch(const std::string& directory) override;
  bool MakeDirectory(const std::string& path) override;
  void Rename(const std::string& from, const std::string& to) override;
  void Remove(const std::string& path) override;
  void SyncDirectory(const std::string& path) override;
  std::unique_ptr<FileLock> Lock(const std::string& path, LockMode mode) override;

  int scratch_files() const { return scratch_files_; }

 private:
  struct Node {
    bool directory = false;
    std::string bytes;
    size_t synced = 0;
    int holders = 0;  // Of its lock. -1 for an exclusive one.
  };
  using Names = std::map<std::string, std::shared_ptr<Node>>;
  class File;
  class Held;

  std::unique_lock<std::recursive_mutex> Step();
  std::shared_ptr<Node> Require(const std::string& path);
  void Add(const std::string& path, Node node);

  std::recursive_mutex mutex_;
  std::condition_variable_any unlocked_;
  Names names_;
  Names durable_;
  int scratch_files_ = 0;
};

}  // namespace quern
