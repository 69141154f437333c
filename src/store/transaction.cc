#include "store/transaction.h"

#include <algorithm>
#include <random>

#include "base/bytes.h"
#include "store/log.h"
#include "store/segment_rows.h"
#include "store/string_reader.h"

namespace quern {
namespace {

// Every Snapshot::Open reads the edits of each record in the log.
constexpr uint32_t kMostLogRecords = 64;

uint64_t RandomNumber() {
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>()(device);
}

// Joins the last blobs of a list, so that each is over twice the size of the next and none is in a
// log. A byte is thus rewritten a logarithmic number of times.
void JoinList(BlobList& list, bool all, BlobFiles& files, const std::function<BlobWriter&()>& out) {
  const auto logged = std::ranges::find_if(list, IsLog, &Blob::file);
  auto first = list.end();
  for (uint64_t size = 0; first != list.begin(); size += (--first)->size) {
    if (!all && size > 0 && first <= logged && first[-1].size > 2 * size) break;
  }
  if (first == list.end() || (!all && first + 1 == list.end() && logged == list.end())) return;
  std::string joined;
  for (const Blob& blob : std::span(first, list.end())) joined += files.Open(blob).ReadAll();
  list.erase(first, list.end());
  list.push_back(out().Add(joined));
}

}  // namespace

NewFiles::~NewFiles() {
  writers_.clear();
  try {
    for (const std::string& path : paths_) directory_.fs().Remove(path);
  } catch (const Error&) {
    return;  // The next commit removes them.
  }
}

BlobWriter& NewFiles::Create() {
  const uint64_t file = RandomNumber() | kDataFileBit;
  Own(directory_.BlobPath(file));
  std::unique_ptr<WritableFile> out = directory_.fs().Create(directory_.BlobPath(file));
  const std::scoped_lock lock(mutex_);
  return writers_.emplace_back(file, 0, std::move(out));
}

void NewFiles::Own(std::string path) {
  const std::scoped_lock lock(mutex_);
  paths_.push_back(std::move(path));
}

void StoreWriter::Refresh() {
  FileSystem& fs = directory_.fs();
  const std::optional<uint64_t> generation = directory_.CurrentGeneration();
  const std::string log = directory_.BlobPath(generation.value_or(0));
  const uint64_t log_size = fs.Status(log).value_or(FileStatus()).size;
  if (version_ && generation == version_->manifest.generation && log_size == version_->log_size) {
    return;
  }
  std::optional<Version> latest = Version::Latest(directory_);
  if (!latest) {
    directory_.RequireNoOrphans();
    latest = {.manifest = {RandomNumber()},
              .files = std::make_unique<BlobFiles>(fs, directory_.path())};
  }
  if (!version_ || version_->manifest.store_id != latest->manifest.store_id) {
    Forget();
  } else if (SizeOf(version_->manifest.links) != SizeOf(latest->manifest.links)) {
    identities_.reset();
  }
  log_.reset();
  latest->pin.reset();  // Files are removed only under the commit lock.
  // Its writer may have died before it made this commit durable, and the next one builds on it.
  if (latest->log_size > 0) fs.OpenToAppend(log)->Sync();
  fs.SyncDirectory(directory_.path());
  // Readers may have the log mapped, so a torn record is never cut off: the log is left behind.
  log_is_torn_ = log_size != latest->log_size;
  version_ = std::move(latest);
}

void StoreWriter::Forget() {
  version_.reset();
  log_.reset();
  identities_.reset();
  ids_ = {};
  indexes_ = {};
}

Transaction::Transaction(StoreWriter& writer, Kind kind, const std::optional<std::string>& timezone)
    : writer_(writer), kind_(kind), new_files_(writer.directory_) {
  const StoreDirectory& directory = writer.directory_;
  while (!lock_) {
    directory.fs().MakeDirectory(directory.path());
    lock_ = directory.fs().Lock(directory.path(), LockMode::kExclusive);
  }
  try {
    writer.Refresh();
    version_ = &*writer.version_;
    changed_ = manifest().generation == 0;
    if (changed_) version_->manifest.timezone = timezone.value_or("UTC");
    manifest().RequireTimezone(timezone);
    if (kind == Kind::kLog) {
      if (changed_ || writer.log_is_torn_ || version_->log_records >= kMostLogRecords) {
        CommitManifest();
      }
      small_blobs_ =
          &log_blobs_.emplace(manifest().generation, version_->log_size + kLogHeaderSize, nullptr);
    }
  } catch (...) {
    writer.Forget();
    throw;
  }
  for (size_t table = 0; table < writer.indexes_.size(); ++table) {
    writer.indexes_[table].resize(manifest().tables[table].size());
  }
}

Transaction::~Transaction() {
  if (changed_) writer_.Forget();
}

const Identities& Transaction::identities() {
  if (!writer_.identities_) writer_.identities_.emplace(files(), manifest());
  return *writer_.identities_;
}

IdFinder& Transaction::ids() {
  writer_.ids_.Open(files(), manifest());
  return writer_.ids_;
}

const Interner& Transaction::Entries(Table table, uint32_t column) {
  Interner& index = writer_.indexes_[static_cast<size_t>(table)][column];
  StringReader(files(), manifest().columns(table)[column].dictionary).Extend(index);
  return index;
}

BlobWriter& Transaction::SmallBlobs() {
  if (small_blobs_ == nullptr) small_blobs_ = &new_files_.Create();
  return *small_blobs_;
}

void Transaction::Apply(Edit edit) {
  changed_ = true;
  version_->manifest.Apply(edit);
  edits_.push_back(std::move(edit));
}

void Transaction::StartAfresh() {
  Check(kind_ == Kind::kManifest && !changed_, "a store is emptied first, with the manifest");
  changed_ = true;
  version_->manifest = {RandomNumber(), manifest().generation, manifest().timezone,
                        manifest().merge_ids};
  writer_.identities_.reset();
  writer_.ids_ = {};
  for (std::deque<Interner>& indexes : writer_.indexes_) indexes.assign(kFirstProperty, {});
}

void Transaction::SetMergeIds(bool merge) {
  Check(kind_ == Kind::kManifest, "settings change only with the manifest");
  changed_ = changed_ || merge != manifest().merge_ids;
  version_->manifest.merge_ids = merge;
}

uint32_t Transaction::AddProperty(Table table, std::string name) {
  const uint32_t column = manifest().columns(table).size();
  Apply({.columns = {{table, column, {{std::move(name)}}}}});
  writer_.indexes_[static_cast<size_t>(table)].emplace_back();
  return column;
}

void Transaction::AddEntries(Table table, uint32_t column, TextList entries, bool close) {
  const StoredColumn& stored = manifest().columns(table)[column];
  if (entries.empty() && (!close || stored.closed)) return;
  StoredColumn added = {.closed = close};
  const uint64_t before = SizeOf(stored.dictionary.bytes);
  for (uint64_t& end : entries.ends) end += before;
  if (!entries.empty()) added.dictionary.ends = {SmallBlobs().Add(BytesOf(entries.ends))};
  if (!entries.bytes.empty()) added.dictionary.bytes = {SmallBlobs().Add(entries.bytes)};
  Apply({.columns = {{table, column, std::move(added)}}});
}

void Transaction::AddLink(const Link& link) {
  identities();
  changed_ = true;
  writer_.identities_->Add(link);
  links_.push_back(link);
}

void Transaction::FlushLinks() {
  if (!links_.empty()) Apply({.links = {SmallBlobs().Add(BytesOf(std::exchange(links_, {})))}});
}

UserOrder Transaction::OrderUsers() {
  if (kind_ == Kind::kLog) return {};
  FlushLinks();
  if (!Ranking::UpToDate(manifest())) WriteRanking();
  return {Ranking(files(), manifest()).codes(), manifest().identity_version()};
}

void Transaction::WriteRanking() {
  if (small_blobs_ != nullptr) small_blobs_->Flush();
  BlobWriter& out = new_files_.Create();
  changed_ = true;
  version_->manifest.ranking = Ranking(files(), manifest()).Write(out);
  out.Close();
}

void Transaction::AddSegment(WrittenSegment written) {
  Apply({std::move(written.counts), {written.segment}});
}

void Transaction::Delete(uint32_t segment, Buffer<uint32_t> rows) {
  if (rows.empty()) return;
  Edit edit = {.deletions = {{segment, SmallBlobs().Add(BytesOf(rows))}}};
  const Segment reader(files(), manifest(), segment);
  const SegmentRows deleted(Slice::Of(reader, std::move(rows)));
  for (const uint32_t column : reader.columns()) {
    edit.columns.push_back({reader.stored().table, column});
    Cells{.codes = deleted.Codes(column)}.Tally(-1, edit.columns.back().added.info);
  }
  Apply(std::move(edit));
}

void Transaction::Replace(Indexes replaced, std::span<const StoredSegment> written,
                          NewFiles& files) {
  Check(kind_ == Kind::kManifest, "segments are replaced only with the manifest");
  changed_ = true;
  compacted_files_ = &files;
  std::vector<StoredSegment>& segments = version_->manifest.segments;
  segments.insert(segments.begin() + replaced.back() + 1, written.begin(), written.end());
  for (size_t i = replaced.size(); i-- > 0;) segments.erase(segments.begin() + replaced[i]);
}

void Transaction::Commit() {
  FlushLinks();
  if (!changed_) return;
  kind_ == Kind::kLog ? CommitLog() : CommitManifest();
}

void Transaction::CommitLog() {
  const uint64_t generation = manifest().generation;
  const std::string record =
      MakeLogRecord(generation, version_->log_size, log_blobs_->kept(), Encode(edits_));
  const StoreDirectory& directory = writer_.directory_;
  if (!writer_.log_) writer_.log_ = directory.fs().OpenToAppend(directory.BlobPath(generation));
  writer_.log_->Append(record);
  writer_.log_->Sync();
  version_->log_size += record.size();
  ++version_->log_records;
  changed_ = false;
}

void Transaction::JoinLists() {
  if (small_blobs_ != nullptr) small_blobs_->Flush();
  version_->manifest.ForEachList([&](BlobList& list) {
    JoinList(list, rewrite_lists_, files(), [this]() -> BlobWriter& { return SmallBlobs(); });
  });
  if (small_blobs_ != nullptr) std::exchange(small_blobs_, nullptr)->Close();
}

void Transaction::CommitManifest() {
  Manifest& next = version_->manifest;
  std::erase_if(next.segments, [](const StoredSegment& old) { return old.live_rows() == 0; });
  // Readers work a few new ids into the ranking themselves, which saves rewriting it often.
  const uint64_t ranked = next.ranking.sorted_ids.size / sizeof(uint32_t);
  if (next.ids().size() > ranked + ranked / 32) WriteRanking();
  JoinLists();

  const StoreDirectory& directory = writer_.directory_;
  ++next.generation;
  for (std::string& path : directory.PreparedPaths(next.generation))
    new_files_.Own(std::move(path));
  directory.Prepare(next);
  new_files_.Keep();
  if (compacted_files_ != nullptr) compacted_files_->Keep();
  directory.Publish();

  *version_ = {std::move(next), 0, 0,
               std::make_unique<BlobFiles>(directory.fs(), directory.path())};
  writer_.log_.reset();
  writer_.log_is_torn_ = changed_ = false;
  try {
    directory.RemoveGarbage(manifest(), compacted_files_ != nullptr);
  } catch (const Error&) {
    return;  // The commit stands, and the next one tries again.
  }
}

}  // namespace quern
