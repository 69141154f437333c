// The files that make a directory a store, and how one commit is found among them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/blob.h"
#include "store/manifest.h"

namespace quern {

class StoreDirectory {
 public:
  StoreDirectory(FileSystem& fs, std::string path) : fs_(&fs), path_(std::move(path)) {}

  FileSystem& fs() const { return *fs_; }
  const std::string& path() const { return path_; }
  std::string BlobPath(uint64_t file) const { return path_ + '/' + BlobFileName(file); }
  std::string ManifestPath(uint64_t generation) const;
  std::string CompactionLockPath() const { return path_ + "/compaction.lock"; }

  // Nothing if there is no store. Throws kCorrupt for a format that this program cannot read.
  std::optional<uint64_t> CurrentGeneration() const;
  Manifest ReadManifest(uint64_t generation) const;

  // The rest require the commit lock, which is an exclusive lock on the directory.

  // Writes a manifest and its empty log, and makes them and all other new names durable.
  void Prepare(const Manifest& manifest) const;
  std::vector<std::string> PreparedPaths(uint64_t generation) const;
  // Commits the prepared manifest.
  void Publish() const;

  // Removes what neither `current` nor any open version needs. New data files of a running
  // compaction are spared, unless it is the caller's.
  void RemoveGarbage(const Manifest& current, bool compacting) const;
  // The same, but also removes the open versions that have another store id, and syncs. The caller
  // holds the compaction lock.
  void RemoveEarlierStores(const Manifest& current) const;
  // With no current generation: throws if the files are more than a first commit leaves.
  void RequireNoOrphans() const;

 private:
  FileSystem* fs_;
  std::string path_;
};

// One commit: a manifest, with the edits of its log applied.
struct Version {
  // Nothing if the directory holds no store.
  static std::optional<Version> Latest(const StoreDirectory& directory);
  // The same, but throws kUsage.
  static Version Require(const StoreDirectory& directory);
  static Version Named(const StoreDirectory& directory, std::string_view token);

  std::string token() const;

  Manifest manifest;
  uint64_t log_size = 0;  // Of its whole records.
  uint32_t log_records = 0;
  std::unique_ptr<BlobFiles> files;
  std::unique_ptr<FileLock> pin;  // Keeps the files from being removed.
};

}  // namespace quern
