// Checksummed runs of bytes, of which every data file and log is made. See docs/store-format.md.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "base/file_system.h"

namespace quern {

// A log is numbered by its generation. A data file has a random number with this bit set.
constexpr uint64_t kDataFileBit = uint64_t{1} << 63;

inline bool IsLog(uint64_t file) { return (file & kDataFileBit) == 0; }
std::string BlobFileName(uint64_t file);

[[noreturn]] void ThrowDamaged(const std::string& path, std::string_view fault);

// Where some bytes are. The checksums of their pages follow them, and `checksum` covers those.
struct Blob {
  uint64_t file = 0;
  uint64_t offset = 0;
  uint64_t size = 0;
  uint64_t checksum = 0;

  bool operator==(const Blob&) const = default;
  auto Fields() { return std::tie(file, offset, size, checksum); }
};

// Bytes that have grown by appending.
using BlobList = std::vector<Blob>;

uint64_t SizeOf(const BlobList& list);

template <typename Items>
std::string_view BytesOf(const Items& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(items[0])};
}

// Lays blobs end to end. Any thread may call Add.
class BlobWriter {
 public:
  // Writes to `out`, or with null keeps the bytes, which then belong at `offset` in the file.
  BlobWriter(uint64_t file, uint64_t offset, std::unique_ptr<WritableFile> out)
      : file_(file), offset_(offset), out_(std::move(out)) {}

  Blob Add(std::string_view bytes);

  // Makes what was added readable, and then durable.
  void Flush();
  void Close();

  std::string_view kept() const { return buffer_; }

 private:
  const uint64_t file_;
  std::mutex mutex_;
  uint64_t offset_;
  std::unique_ptr<WritableFile> out_;
  std::string buffer_;
};

// Verifies each page when it is first read. Any thread may use it.
class BlobReader {
 public:
  static constexpr size_t kPageSize = 64 << 10;

  BlobReader(std::shared_ptr<const MappedFile> file, std::string path, const Blob& blob);

  size_t size() const { return bytes_.size(); }

  std::string_view Read(size_t offset, size_t size) const {
    const size_t page = offset / kPageSize;
    const bool known = offset < bytes_.size() && size <= bytes_.size() - offset &&
                       (offset + size - 1) / kPageSize == page &&
                       verified_[page].load(std::memory_order_relaxed);
    if (!known) Verify(offset, size);
    return {bytes_.data() + offset, size};
  }
  std::string_view ReadAll() const { return Read(0, size()); }

  template <typename T>
  std::span<const T> Array() const {
    return {reinterpret_cast<const T*>(ReadAll().data()), size() / sizeof(T)};
  }

 private:
  void Verify(size_t offset, size_t size) const;

  std::shared_ptr<const MappedFile> file_;
  std::string path_;
  std::string_view bytes_;
  const uint64_t* checksums_ = nullptr;
  mutable std::vector<std::atomic<bool>> verified_;
};

// Maps the files of a store as their blobs are needed. Any thread may use it.
class BlobFiles {
 public:
  BlobFiles(FileSystem& fs, std::string directory) : fs_(fs), directory_(std::move(directory)) {}

  std::string Path(uint64_t file) const { return directory_ + '/' + BlobFileName(file); }

  // The result lives as long as this object.
  const BlobReader& Open(const Blob& blob);

  // The file, mapped again if it had fewer than `size` bytes last time. It may still have.
  std::shared_ptr<const MappedFile> Map(uint64_t file, uint64_t size);

 private:
  FileSystem& fs_;
  const std::string directory_;
  std::recursive_mutex mutex_;
  std::map<uint64_t, std::shared_ptr<const MappedFile>> files_;
  std::map<std::tuple<uint64_t, uint64_t, uint64_t>, BlobReader> blobs_;
};

}  // namespace quern
