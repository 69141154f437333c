#include "cloud/any_file_system.h"

#include <map>
#include <mutex>
#include <set>

#include "base/error.h"
#include "base/process.h"
#include "base/unnamed_file.h"
#include "cloud/lease.h"
#include "cloud/object_reading.h"
#include "cloud/object_store.h"

namespace quern {
namespace {

class ClosedObject final : public WritableFile {
 public:
  explicit ClosedObject(std::string url) : url_(std::move(url)) {}

  void Append(std::string_view /*bytes*/) override {
    throw Error(ErrorCode::kUsage, "cannot add to {}: live writes need a store on a disk", url_);
  }
  void Sync() override {}

 private:
  const std::string url_;
};

class Anywhere final : public FileSystem {
 public:
  explicit Anywhere(std::string shared_folder) : shared_folder_(std::move(shared_folder)) {}

  std::optional<FileStatus> Status(const std::string& path) override {
    if (const std::optional<std::string> local = LocalPath(path)) return disk_.Status(*local);
    if (const std::optional<ObjectHead> head = S3().Head(path)) return head->status;
    if (S3().List(path, /*any=*/true).empty()) return {};
    return FileStatus{.directory = true};
  }

  std::vector<std::string> List(const std::string& directory) override {
    if (!IsS3(directory)) return disk_.List(directory);
    std::set<std::string> names;
    for (ListedObject& object : S3().List(directory, /*any=*/false)) {
      names.insert(std::move(object.name));
    }
    return {names.begin(), names.end()};
  }

  std::unique_ptr<ByteStream> Open(const std::string& path) override {
    if (const std::optional<std::string> local = LocalPath(path)) return disk_.Open(*local);
    return StreamObject(path, 0, SizeOf(path));
  }
  std::unique_ptr<MappedFile> Map(const std::string& path) override {
    std::unique_ptr<MappedFile> file = MapLazily(path);
    file->Fetch(file->bytes(), {});
    return file;
  }
  std::unique_ptr<MappedFile> MapLazily(const std::string& path) override {
    if (const std::optional<std::string> local = LocalPath(path)) return disk_.Map(*local);
    return MapObject(path, SizeOf(path), shared_folder_);
  }

  std::unique_ptr<WritableFile> Create(const std::string& path) override {
    if (!IsS3(path)) return disk_.Create(path);
    auto draft = std::make_shared<UnnamedFile>(TemporaryFolder());
    const std::scoped_lock lock(mutex_);
    return std::make_unique<NewObject>(*this, path, drafts_[path] = std::move(draft));
  }
  std::unique_ptr<WritableFile> OpenToAppend(const std::string& path) override {
    if (const std::optional<std::string> local = LocalPath(path)) return disk_.OpenToAppend(*local);
    return std::make_unique<ClosedObject>(path);
  }
  std::unique_ptr<ScratchFile> CreateScratch(const std::string& directory) override {
    return disk_.CreateScratch(IsS3(directory) ? TemporaryFolder() : directory);
  }

  bool MakeDirectory(const std::string& path) override {
    return !IsS3(path) && disk_.MakeDirectory(path);
  }
  void Rename(const std::string& from, const std::string& to) override {
    if (!IsS3(to)) return disk_.Rename(from, to);
    if (const std::optional<std::string> draft = LocalPath(from)) {
      Upload(*draft, to);
    } else {
      const uint64_t size = SizeOf(from);
      RequireLeases();
      S3().Copy(from, to, size);
    }
    Remove(from);
  }
  void Remove(const std::string& path) override {
    if (!IsS3(path)) return disk_.Remove(path);
    if (Forget(path)) return;
    RequireLeases();
    S3().Delete(path);
  }
  void SyncDirectory(const std::string& path) override {
    if (!IsS3(path)) disk_.SyncDirectory(path);
  }

  std::unique_ptr<FileLock> Lock(const std::string& path, LockMode mode) override {
    if (!IsS3(path)) return disk_.Lock(path, mode);
    if (const std::optional<std::string> draft = LocalPath(path)) {
      Upload(*draft, path);
      Forget(path);
    }
    const bool file = S3().Head(path).has_value();
    if (mode == LockMode::kShared) return file ? std::make_unique<FileLock>() : nullptr;
    if (mode == LockMode::kRetire) return Retire(path + ".retired");
    // A folder is taken to exist, since an empty one cannot.
    if (!file && mode == LockMode::kExclusiveIfFree) return nullptr;
    return TakeLease(path + (file ? ".lease" : "/.lease"), mode == LockMode::kExclusive);
  }

 private:
  class NewObject final : public WritableFile {
   public:
    NewObject(Anywhere& files, std::string url, std::shared_ptr<UnnamedFile> draft)
        : files_(files),
          url_(std::move(url)),
          draft_(std::move(draft)),
          out_(files.disk_.OpenToAppend(draft_->path())) {}

    void Append(std::string_view bytes) override try {
      out_->Append(bytes);
    } catch (const Error& error) {
      throw Error(error.code(), "{}, which holds {} until it is sent; see --temp-dir", error.what(),
                  url_);
    }
    void Sync() override {
      files_.Upload(draft_->path(), url_);
      files_.Forget(url_);
    }

   private:
    Anywhere& files_;
    const std::string url_;
    const std::shared_ptr<UnnamedFile> draft_;
    const std::unique_ptr<WritableFile> out_;
  };

  // Where the bytes are, unless only S3 has them.
  std::optional<std::string> LocalPath(const std::string& path) {
    if (!IsS3(path)) return path;
    const std::scoped_lock lock(mutex_);
    const auto draft = drafts_.find(path);
    return draft == drafts_.end() ? std::nullopt : std::optional(draft->second->path());
  }

  // Returns whether there was a draft.
  bool Forget(const std::string& url) {
    const std::scoped_lock lock(mutex_);
    return drafts_.erase(url) > 0;
  }

  void Upload(const std::string& draft, const std::string& url) {
    PutUnderLeases(url, disk_.Map(draft)->bytes());
  }

  static uint64_t SizeOf(const std::string& url) {
    const std::optional<ObjectHead> head = S3().Head(url);
    if (!head) throw Error(ErrorCode::kIo, "cannot open {}: there is no such object", url);
    return head->status.size;
  }

  const std::string shared_folder_;
  FileSystem& disk_ = LocalFileSystem();
  std::mutex mutex_;
  // The bytes of the objects that are being written.
  std::map<std::string, std::shared_ptr<UnnamedFile>> drafts_;
};

}  // namespace

FileSystem& AnyFileSystem() {
  static Anywhere files("");
  return files;
}

std::unique_ptr<FileSystem> SharingFileSystem(std::string folder) {
  return std::make_unique<Anywhere>(std::move(folder));
}

}  // namespace quern
