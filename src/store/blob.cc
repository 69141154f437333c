#include "store/blob.h"

#include <algorithm>

#include "base/error.h"
#include "store/hash.h"

namespace quern {
namespace {

constexpr size_t kPageSize = BlobReader::kPageSize;

size_t Padded(size_t size) { return (size + 7) / 8 * 8; }
size_t PageCount(size_t size) { return (size + kPageSize - 1) / kPageSize; }
uint64_t StoredSize(uint64_t size) { return Padded(size) + PageCount(size) * sizeof(uint64_t); }

}  // namespace

std::string BlobFileName(uint64_t file) {
  return fmt::format("{:016x}.{}", file, IsLog(file) ? "log" : "data");
}

void ThrowDamaged(const std::string& path, std::string_view fault) {
  throw Error(ErrorCode::kCorrupt,
              "{} is damaged: {}. Restore the store from a backup, or import into a new one", path,
              fault);
}

uint64_t SizeOf(const BlobList& list) {
  uint64_t size = 0;
  for (const Blob& blob : list) size += blob.size;
  return size;
}

Blob BlobWriter::Add(std::string_view bytes) {
  if (bytes.empty()) return {};
  std::vector<uint64_t> checksums(PageCount(bytes.size()));
  for (size_t page = 0; page < checksums.size(); ++page) {
    checksums[page] = HashBytes(bytes.substr(page * kPageSize, kPageSize));
  }
  const std::scoped_lock lock(mutex_);
  const Blob blob = {file_, offset_, bytes.size(), HashBytes(BytesOf(checksums))};
  if (out_ && buffer_.size() + bytes.size() > kPageSize) {
    Flush();
    out_->Append(bytes);
  } else {
    buffer_ += bytes;
  }
  buffer_.append(Padded(bytes.size()) - bytes.size(), '\0').append(BytesOf(checksums));
  offset_ += StoredSize(bytes.size());
  return blob;
}

void BlobWriter::Flush() {
  if (!out_ || buffer_.empty()) return;
  out_->Append(buffer_);
  buffer_.clear();
}

void BlobWriter::Close() {
  Flush();
  if (out_) std::exchange(out_, nullptr)->Sync();
}

BlobReader::BlobReader(std::shared_ptr<const MappedFile> file, std::string path, const Blob& blob)
    : file_(std::move(file)), path_(std::move(path)) {
  if (blob.size == 0) return;
  const std::string_view all = file_->bytes();
  if (blob.offset % 8 != 0) ThrowDamaged(path_, "a blob is out of place");
  if (blob.offset > all.size() || blob.size > all.size() ||
      StoredSize(blob.size) > all.size() - blob.offset) {
    ThrowDamaged(path_, "it is cut short");
  }
  bytes_ = all.substr(blob.offset, blob.size);
  verified_ = std::vector<std::atomic<bool>>(PageCount(blob.size));
  checksums_ = reinterpret_cast<const uint64_t*>(bytes_.data() + Padded(blob.size));
  const std::string_view table = BytesOf(std::span(checksums_, verified_.size()));
  // A small blob comes in one piece with its checksums.
  file_->Fetch(verified_.size() <= 2 ? all.substr(blob.offset, StoredSize(blob.size)) : table, {});
  if (HashBytes(table) != blob.checksum) {
    ThrowDamaged(path_, fmt::format("the checksums after byte {} are wrong", blob.offset));
  }
}

void BlobReader::Verify(size_t offset, size_t size) const {
  if (offset > bytes_.size() || size > bytes_.size() - offset) {
    ThrowDamaged(path_, "it refers to bytes that it does not have");
  }
  if (size == 0) return;
  for (size_t page = offset / kPageSize; page < PageCount(offset + size); ++page) {
    if (verified_[page].load(std::memory_order_relaxed)) continue;
    const size_t start = page * kPageSize;
    file_->Fetch(bytes_.substr(start, (PageCount(offset + size) * kPageSize) - start), bytes_);
    const std::string_view bytes = bytes_.substr(start, kPageSize);
    if (HashBytes(bytes) != checksums_[page]) {
      ThrowDamaged(path_, fmt::format("the page at byte {} fails its checksum",
                                      bytes.data() - file_->bytes().data()));
    }
    verified_[page].store(true, std::memory_order_relaxed);
  }
}

const BlobReader& BlobFiles::Open(const Blob& blob) {
  const std::scoped_lock lock(mutex_);
  const std::tuple key(blob.file, blob.offset, blob.size);
  if (const auto found = blobs_.find(key); found != blobs_.end()) return found->second;
  auto file = blob.size == 0 ? nullptr : Map(blob.file, blob.offset + StoredSize(blob.size));
  return blobs_.try_emplace(key, std::move(file), Path(blob.file), blob).first->second;
}

std::shared_ptr<const MappedFile> BlobFiles::Map(uint64_t file, uint64_t size) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<const MappedFile>& mapped = files_[file];
  if (!mapped || mapped->bytes().size() < size) {
    const std::string path = Path(file);
    try {
      mapped = fs_.MapLazily(path);
    } catch (const Error&) {
      if (fs_.Status(path)) throw;
      ThrowDamaged(path, "it is missing, unless `quern forget` has just replaced it");
    }
  }
  return mapped;
}

}  // namespace quern
