#include "cloud/object_reading.h"

#include <algorithm>
#include <deque>
#include <future>
#include <utility>

#include "cloud/object_store.h"

namespace quern {
namespace {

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
  uint64_t window_ = kLeastRequest;
  std::deque<std::future<std::string>> coming_;
  std::string bytes_;
  std::string_view rest_;
};

}  // namespace

std::unique_ptr<ByteStream> StreamObject(std::string url, uint64_t begin, uint64_t end) {
  return std::make_unique<ObjectStream>(std::move(url), begin, end);
}

}  // namespace quern
