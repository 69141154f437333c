#include "cloud/object_reading.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <future>
#include <mutex>
#include <utility>

#include "base/error.h"
#include "base/parallel.h"
#include "base/process.h"
#include "cloud/object_store.h"

namespace quern {
namespace {

constexpr uint64_t kChunk = 64 << 10;
constexpr uint64_t kLargestRequest = 4 << 20;
constexpr unsigned kRequestsAtOnce = 4;

uint64_t Chunks(uint64_t bytes) { return (bytes + kChunk - 1) / kChunk; }

class ObjectStream final : public ByteStream {
 public:
  ObjectStream(std::string url, uint64_t begin, uint64_t end)
      : url_(std::move(url)), asked_(begin), end_(end) {}

  size_t Read(char* into, size_t size) override {
    if (rest_.empty()) {
      AskAhead();
      if (coming_.empty()) return 0;
      rest_ = bytes_ = coming_.front().get();
      coming_.pop_front();
    }
    const size_t count = rest_.copy(into, size);
    rest_.remove_prefix(count);
    return count;
  }

 private:
  void AskAhead() {
    const size_t wanted = window_ == kLargestRequest ? kRequestsAtOnce : 1;
    while (coming_.size() < wanted && asked_ < end_) {
      const uint64_t size = std::min(window_, end_ - asked_);
      coming_.push_back(
          std::async(std::launch::async, &ObjectStore::Read, &S3(), url_, asked_, size));
      asked_ += size;
    }
    window_ = std::min(4 * window_, kLargestRequest);
  }

  const std::string url_;
  uint64_t asked_;
  const uint64_t end_;
  uint64_t window_ = kChunk;
  std::deque<std::future<std::string>> coming_;
  std::string bytes_;
  std::string_view rest_;
};

// One sparse file backs all mapped objects. Its pages can be evicted, and do not count as the
// process's own memory.
class Backing {
 public:
  static Backing& Get() {
    static Backing backing;
    return backing;
  }

  // Gives the offset of a stretch that takes no room yet.
  off_t Reserve(uint64_t size) {
    const std::scoped_lock lock(mutex_);
    const off_t offset = std::exchange(end_, end_ + static_cast<off_t>(Chunks(size) * kChunk));
    if (ftruncate(descriptor_, end_) != 0) Fail();
    ++stretches_;
    return offset;
  }
  // Writing through a mapping would cost a fault for each page, and SIGBUS on a full disk.
  void Write(off_t offset, std::string_view bytes) const {
    errno = ENOSPC;
    if (std::cmp_not_equal(pwrite(descriptor_, bytes.data(), bytes.size(), offset), bytes.size()))
      Fail();
  }
  void Release(off_t offset, uint64_t size) {
    const std::scoped_lock lock(mutex_);
    fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset,
              static_cast<off_t>(Chunks(size) * kChunk));
    if (--stretches_ == 0) end_ = 0;
  }

  int descriptor() const { return descriptor_; }

  [[noreturn]] static void Fail() {
    ThrowErrno(fmt::format("cannot keep data from S3 in {} (see --temp-dir)", TemporaryFolder()));
  }

 private:
  Backing() : descriptor_(open(TemporaryFolder().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600)) {
    if (descriptor_ < 0) Fail();
  }

  const int descriptor_;
  std::mutex mutex_;
  off_t end_ = 0;
  size_t stretches_ = 0;
};

class ObjectMapping final : public MappedFile {
 public:
  ObjectMapping(std::string url, uint64_t size)
      : url_(std::move(url)), size_(size), offset_(backing_.Reserve(size)), here_(Chunks(size)) {
    if (size == 0) return;
    void* const start = mmap(nullptr, size, PROT_READ, MAP_SHARED, backing_.descriptor(), offset_);
    if (start == MAP_FAILED) Backing::Fail();
    start_ = static_cast<char*>(start);
  }
  ObjectMapping(const ObjectMapping&) = delete;
  ~ObjectMapping() override {
    if (size_ > 0) munmap(start_, size_);
    backing_.Release(offset_, size_);
  }

  std::string_view bytes() const override { return {start_, size_}; }

  void Fetch(std::string_view needed, std::string_view likely) const override {
    if (needed.empty()) return;
    const std::scoped_lock lock(mutex_);
    const uint64_t end = Chunks(needed.end() - start_);
    for (uint64_t first = (needed.data() - start_) / kChunk; first < end; ++first) {
      if (here_[first]) continue;
      const uint64_t likely_end = likely.empty() ? 0 : Chunks(likely.end() - start_);
      const uint64_t wanted = std::max(end, std::min(likely_end, first + ChunksAhead(first)));
      uint64_t last = first;
      while (last < wanted && !here_[last]) ++last;
      Download(first * kChunk, std::min(last * kChunk, size_));
      while (first + 1 < last) here_[first++] = true;
      here_[first] = true;
    }
  }

 private:
  // Twice what has been read just before `chunk`.
  uint64_t ChunksAhead(uint64_t chunk) const {
    constexpr uint64_t kMost = kLargestRequest * kRequestsAtOnce / kChunk;
    uint64_t behind = 0;
    while (behind < std::min(chunk, kMost / 2) && here_[chunk - behind - 1]) ++behind;
    return std::max<uint64_t>(2 * behind, 4);
  }

  void Download(uint64_t begin, uint64_t end) const {
    const uint64_t requests = (end - begin + kLargestRequest - 1) / kLargestRequest;
    ParallelFor(requests, kRequestsAtOnce, [&](size_t request) {
      const uint64_t at = begin + (request * kLargestRequest);
      backing_.Write(offset_ + static_cast<off_t>(at),
                     S3().Read(url_, at, std::min(kLargestRequest, end - at)));
    });
  }

  Backing& backing_ = Backing::Get();
  const std::string url_;
  const uint64_t size_;
  const off_t offset_;
  char* start_ = nullptr;
  mutable std::mutex mutex_;
  mutable std::vector<bool> here_;  // For each chunk.
};

}  // namespace

std::unique_ptr<ByteStream> StreamObject(std::string url, uint64_t begin, uint64_t end) {
  return std::make_unique<ObjectStream>(std::move(url), begin, end);
}

std::unique_ptr<MappedFile> MapObject(std::string url, uint64_t size) {
  return std::make_unique<ObjectMapping>(std::move(url), size);
}

}  // namespace quern
