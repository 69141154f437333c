#include "store/version.h"

#include <charconv>
#include <cinttypes>
#include <cstdio>
#include <set>

#include "base/bytes.h"
#include "store/log.h"
#include "store/small_file.h"

namespace quern {
namespace {

constexpr std::string_view kCurrent = "/current";
constexpr std::string_view kNextCurrent = "/current.new";

// The number in the name of a manifest, log or data file.
std::optional<uint64_t> FileNumber(std::string_view name) {
  uint64_t number = 0;
  const char* end = std::from_chars(name.begin(), name.end(), number, 16).ptr;
  const std::string_view suffix(end, name.end());
  if (end - name.begin() != 16 || (suffix != ".manifest" && name != BlobFileName(number)))
    return {};
  return number;
}

// Nothing if the generation has been removed.
std::optional<Version> Load(const StoreDirectory& directory, uint64_t generation,
                            std::optional<uint64_t> log_size) {
  Version version;
  version.pin = directory.fs().Lock(directory.ManifestPath(generation), LockMode::kShared);
  if (!version.pin) return {};
  version.manifest = directory.ReadManifest(generation);
  version.files = std::make_unique<BlobFiles>(directory.fs(), directory.path());
  const std::shared_ptr<const MappedFile> file = version.files->Map(generation, 0);
  const std::string_view log = file->bytes();
  file->Fetch(log, {});
  const LogContents contents = ReadLog(log.substr(0, log_size.value_or(log.size())), generation,
                                       directory.BlobPath(generation));
  for (const std::string_view record : contents.records) {
    for (const Edit& edit : Decode<std::vector<Edit>>(record)) version.manifest.Apply(edit);
  }
  version.log_size = contents.size;
  version.log_records = contents.records.size();
  return version;
}

}  // namespace

std::string StoreDirectory::ManifestPath(uint64_t generation) const {
  return fmt::format("{}/{:016x}.manifest", path_, generation);
}

std::optional<uint64_t> StoreDirectory::CurrentGeneration() const {
  const std::string path = path_ + std::string(kCurrent);
  if (!fs_->Status(path)) return {};
  std::string text(128, '\0');
  fs_->Open(path)->Read(text.data(), text.size() - 1);
  uint32_t format = 0;
  uint64_t generation = 0;
  const int found =
      std::sscanf(text.c_str(), "Quern store, format %" SCNu32 "\n%" SCNx64, &format, &generation);
  if (found >= 1 && format > kFormatVersion) {
    throw Error(ErrorCode::kCorrupt,
                "the store in {} has format version {}, but this Quern reads only up to version "
                "{}. Use a newer Quern",
                path_, format, kFormatVersion);
  }
  if (found != 2) ThrowDamaged(path, "it does not name a manifest");
  return generation;
}

Manifest StoreDirectory::ReadManifest(uint64_t generation) const {
  const std::string path = ManifestPath(generation);
  const std::unique_ptr<MappedFile> file = fs_->Map(path);
  const std::optional<std::string_view> bytes = WithoutChecksum(file->bytes(), generation);
  if (!bytes) ThrowDamaged(path, "it fails its checksum");
  return Decode<Manifest>(*bytes);
}

void StoreDirectory::Prepare(const Manifest& manifest) const {
  WriteDurably(*fs_, ManifestPath(manifest.generation),
               WithChecksum(Encode(manifest), manifest.generation));
  WriteDurably(*fs_, BlobPath(manifest.generation), "");
  WriteDurably(
      *fs_, path_ + std::string(kNextCurrent),
      fmt::format("Quern store, format {}\n{:016x}\n", kFormatVersion, manifest.generation));
  fs_->SyncDirectory(path_);
}

std::vector<std::string> StoreDirectory::PreparedPaths(uint64_t generation) const {
  return {ManifestPath(generation), BlobPath(generation), path_ + std::string(kNextCurrent)};
}

void StoreDirectory::Publish() const {
  fs_->Rename(path_ + std::string(kNextCurrent), path_ + std::string(kCurrent));
  fs_->SyncDirectory(path_);
}

void StoreDirectory::RemoveGarbage(const Manifest& current, bool compacting) const {
  std::set<uint64_t> needed;
  const auto keep = [&](const Manifest& manifest) {
    needed.insert(manifest.generation);
    for (const Blob& blob : manifest.Blobs()) needed.insert(blob.file);
  };
  keep(current);
  std::vector<uint64_t> files;
  for (const std::string& name : fs_->List(path_)) {
    const std::optional<uint64_t> number = FileNumber(name);
    if (!number || *number == current.generation) continue;
    if (!name.ends_with(".manifest")) {
      files.push_back(*number);
    } else if (const auto lock = fs_->Lock(ManifestPath(*number), LockMode::kRetire)) {
      fs_->Remove(ManifestPath(*number));
    } else {
      keep(ReadManifest(*number));
    }
  }
  const bool idle = compacting || !fs_->Status(CompactionLockPath()) ||
                    fs_->Lock(CompactionLockPath(), LockMode::kExclusiveIfFree) != nullptr;
  for (const uint64_t file : files) {
    if (!needed.contains(file) && (idle || IsLog(file))) fs_->Remove(BlobPath(file));
  }
  fs_->Remove(path_ + std::string(kNextCurrent));
}

void StoreDirectory::RemoveEarlierStores(const Manifest& current) const {
  for (const std::string& name : fs_->List(path_)) {
    const std::optional<uint64_t> number = FileNumber(name);
    if (number && *number < current.generation && name.ends_with(".manifest") &&
        ReadManifest(*number).store_id != current.store_id) {
      fs_->Remove(ManifestPath(*number));
    }
  }
  RemoveGarbage(current, /*compacting=*/true);
  fs_->SyncDirectory(path_);
}

void StoreDirectory::RequireNoOrphans() const {
  for (const std::string& name : fs_->List(path_)) {
    const std::optional<uint64_t> number = FileNumber(name);
    if (number && IsLog(*number) &&
        (*number > 1 || (name.ends_with(".log") && fs_->Status(BlobPath(1))->size > 0))) {
      ThrowDamaged(path_ + std::string(kCurrent), "it is missing");
    }
  }
}

std::optional<Version> Version::Latest(const StoreDirectory& directory) {
  std::optional<uint64_t> generation = directory.CurrentGeneration();
  while (generation) {
    if (std::optional<Version> version = Load(directory, *generation, {})) return version;
    // Unless a commit has just replaced it, the manifest is lost.
    const std::optional<uint64_t> tried = std::exchange(generation, directory.CurrentGeneration());
    if (tried == generation) ThrowDamaged(directory.ManifestPath(*tried), "it is missing");
  }
  return {};
}

Version Version::Require(const StoreDirectory& directory) {
  std::optional<Version> version = Latest(directory);
  if (!version) {
    throw Error(ErrorCode::kUsage,
                "there is no store in {}. Make one with `quern import` or `quern demo`, or name "
                "another with --store",
                directory.path());
  }
  return std::move(*version);
}

Version Version::Named(const StoreDirectory& directory, std::string_view token) {
  uint64_t generation = 0;
  uint64_t log_size = 0;
  std::sscanf(std::string(token).c_str(), "%*x-%" SCNu64 "-%" SCNu64, &generation, &log_size);
  std::optional<Version> version = Load(directory, generation, log_size);
  if (!version || version->token() != token) {
    throw Error(ErrorCode::kIo, "the store in {} no longer has commit {}", directory.path(), token);
  }
  return std::move(*version);
}

std::string Version::token() const {
  return fmt::format("{:x}-{}-{}", manifest.store_id, manifest.generation, log_size);
}

}  // namespace quern
