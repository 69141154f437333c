// How a store changes.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/identities.h"
#include "store/interner.h"
#include "store/piece.h"
#include "store/version.h"

namespace quern {

// Files that are removed with this object, unless they have been committed. Any thread may use it.
class NewFiles {
 public:
  explicit NewFiles(StoreDirectory directory) : directory_(std::move(directory)) {}
  ~NewFiles();

  // The caller closes the writer before the commit.
  BlobWriter& Create();
  void Own(std::string path);
  void Keep() { paths_.clear(); }

 private:
  StoreDirectory directory_;
  std::mutex mutex_;
  std::deque<BlobWriter> writers_;
  std::vector<std::string> paths_;
};

// What is worth keeping from one transaction to the next. It takes one at a time.
class StoreWriter {
 public:
  explicit StoreWriter(StoreDirectory directory) : directory_(std::move(directory)) {}

  const StoreDirectory& directory() const { return directory_; }

 private:
  friend class Transaction;

  // Catches up with other writers. With no store, starts a manifest of generation 0.
  void Refresh();
  void Forget();

  StoreDirectory directory_;
  std::optional<Version> version_;
  bool log_is_torn_ = false;
  std::unique_ptr<WritableFile> log_;
  std::optional<Identities> identities_;
  IdFinder ids_;
  std::array<std::deque<Interner>, 2> indexes_;  // By table and column.
};

// Holds the commit lock. Its changes show in manifest() at once, and to others after Commit.
class Transaction {
 public:
  enum class Kind : uint8_t {
    kLog,       // Small: one record, one sync. What it adds cannot be read before the commit.
    kManifest,  // Any size: data files and a new generation.
  };

  // Waits for the lock. Creates the store, in `timezone` or else UTC, if there is none. Throws
  // kUsage if it has another zone.
  Transaction(StoreWriter& writer, Kind kind, const std::optional<std::string>& timezone = {});
  Transaction(const Transaction&) = delete;
  ~Transaction();

  const Manifest& manifest() const { return version_->manifest; }
  BlobFiles& files() const { return *version_->files; }
  const Identities& identities();
  IdFinder& ids();
  // Threads may ask for different columns at once.
  const Interner& Entries(Table table, uint32_t column);

  // Puts users in order, for the segments to come. Adding ids or links after it spoils the result.
  UserOrder OrderUsers();
  // Where to write one segment. Any thread may ask, but a kLog transaction has only one to give.
  BlobWriter& NewSegmentFile() { return kind_ == Kind::kLog ? *small_blobs_ : new_files_.Create(); }

  // Empties the store, but for its settings. It gets a new id, so others forget what they knew.
  void StartAfresh();
  void SetMergeIds(bool merge);
  uint32_t AddProperty(Table table, std::string name);
  void AddEntries(Table table, uint32_t column, TextList entries, bool close);
  void AddLink(const Link& link);
  void AddSegment(WrittenSegment written);
  // `rows` ascend, and are live.
  void Delete(uint32_t segment, Buffer<uint32_t> rows);
  // For compaction. `written` has the live rows of `replaced`, and is in `files`, which the commit
  // keeps. The caller holds the compaction lock.
  void Replace(Indexes replaced, std::span<const StoredSegment> written, NewFiles& files);
  // Also joins the pieces of every dictionary and other list.
  void RewriteLists() { changed_ = rewrite_lists_ = true; }
  // Starts a new generation even if nothing else changes, unless the log is empty.
  void EndLog() { changed_ = changed_ || version_->log_records > 0; }

  // Writes nothing if nothing changed. If it throws, the store has all of the changes or none.
  void Commit();

 private:
  BlobWriter& SmallBlobs();
  void Apply(Edit edit);
  void FlushLinks();
  void WriteRanking();
  void JoinLists();
  void CommitManifest();
  void CommitLog();

  StoreWriter& writer_;
  const Kind kind_;
  std::unique_ptr<FileLock> lock_;
  Version* version_ = nullptr;
  NewFiles new_files_;
  NewFiles* compacted_files_ = nullptr;
  std::optional<BlobWriter> log_blobs_;
  BlobWriter* small_blobs_ = nullptr;
  std::vector<Edit> edits_;
  std::vector<Link> links_;
  bool changed_ = false;
  bool rewrite_lists_ = false;
};

}  // namespace quern
