#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <mutex>
#include <utility>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/process.h"
#include "base/unnamed_file.h"
#include "cloud/object_reading.h"
#include "cloud/object_store.h"

namespace quern {
namespace {

constexpr uint64_t kChunk = kLeastRequest;

uint64_t Chunks(uint64_t bytes) { return (bytes + kChunk - 1) / kChunk; }

[[noreturn]] void Fail() {
  ThrowErrno(fmt::format("cannot keep data from S3 in {} (see --temp-dir)", TemporaryFolder()));
}

int OpenCopy(const std::string& url, const std::string& shared_folder) {
  if (shared_folder.empty()) return UnnamedFile(TemporaryFolder()).Duplicate();
  mkdir(shared_folder.c_str(), 0700);
  const std::string path = shared_folder + url.substr(url.rfind('/'));
  return open(path.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0600);
}

// A sparse local file, whose pages do not count as the process's own memory. It has the object's
// bytes, and then one for each chunk that says whether it has come.
class ObjectMapping final : public MappedFile {
 public:
  ObjectMapping(std::string url, uint64_t size, const std::string& shared_folder)
      : url_(std::move(url)),
        size_(size),
        length_(size + Chunks(size) + 1),
        copy_(OpenCopy(url_, shared_folder)) {
    if (!copy_.open() || ftruncate(copy_.get(), static_cast<off_t>(length_)) != 0) Fail();
    void* const start = mmap(nullptr, length_, PROT_READ, MAP_SHARED, copy_.get(), 0);
    if (start == MAP_FAILED) Fail();
    start_ = static_cast<char*>(start);
  }
  ObjectMapping(const ObjectMapping&) = delete;
  ~ObjectMapping() override { munmap(start_, length_); }

  std::string_view bytes() const override { return {start_, size_}; }

  void Fetch(std::string_view needed, std::string_view likely) const override {
    if (needed.empty()) return;
    const uint64_t end = Chunks(needed.end() - start_);
    const uint64_t likely_end = likely.empty() ? 0 : Chunks(likely.end() - start_);
    for (uint64_t first = (needed.data() - start_) / kChunk; first < end; ++first) {
      if (Has(first)) continue;
      const uint64_t wanted = std::max(end, std::min(likely_end, first + ChunksAhead(first)));
      const std::scoped_lock lock(mutex_);
      LockChunks(F_WRLCK, first, wanted);  // Another process may be fetching the same.
      try {
        DownloadMissing(first, wanted);
      } catch (const Error&) {
        LockChunks(F_UNLCK, first, wanted);
        throw;
      }
      LockChunks(F_UNLCK, first, wanted);
    }
  }

 private:
  bool Has(uint64_t chunk) const {
    return std::atomic_ref(start_[size_ + chunk]).load(std::memory_order_acquire) != 0;
  }

  // Twice what has been read just before `chunk`.
  uint64_t ChunksAhead(uint64_t chunk) const {
    constexpr uint64_t kMost = kLargestRequest * kRequestsAtOnce / kChunk;
    uint64_t behind = 0;
    while (behind < std::min(chunk, kMost / 2) && Has(chunk - behind - 1)) ++behind;
    return std::max<uint64_t>(2 * behind, 4);
  }

  void LockChunks(int16_t how, uint64_t first, uint64_t end) const {
    struct flock range = {.l_type = how,
                          .l_whence = SEEK_SET,
                          .l_start = static_cast<off_t>(first),
                          .l_len = static_cast<off_t>(end - first)};
    if (TEMP_FAILURE_RETRY(fcntl(copy_.get(), F_OFD_SETLKW, &range)) != 0) Fail();
  }

  // The chunks from `first`, up to one that has come.
  void DownloadMissing(uint64_t first, uint64_t wanted) const {
    uint64_t last = first;
    while (last < wanted && !Has(last)) ++last;
    constexpr uint64_t kStep = kLargestRequest / kChunk;
    ParallelFor((last - first + kStep - 1) / kStep, kRequestsAtOnce, [&](size_t request) {
      const uint64_t chunk = first + (request * kStep);
      const uint64_t count = std::min(kStep, last - chunk);
      const uint64_t at = chunk * kChunk;
      Write(at, S3().Read(url_, at, std::min(count * kChunk, size_ - at)));
      Write(size_ + chunk, std::string(count, '\1'));
    });
  }

  // Writing through the mapping would cost a fault for each page, and SIGBUS on a full disk.
  void Write(uint64_t offset, std::string_view bytes) const {
    errno = ENOSPC;
    const ssize_t written =
        pwrite(copy_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (std::cmp_not_equal(written, bytes.size())) Fail();
  }

  const std::string url_;
  const uint64_t size_;
  const uint64_t length_;
  const Descriptor copy_;
  char* start_ = nullptr;
  mutable std::mutex mutex_;
};

}  // namespace

std::unique_ptr<MappedFile> MapObject(std::string url, uint64_t size,
                                      const std::string& shared_folder) {
  return std::make_unique<ObjectMapping>(std::move(url), size, shared_folder);
}

}  // namespace quern
