#pragma once

#include <future>
#include <string>
#include <utility>

#include "base/file_system.h"

namespace quern {

// Reads the next block on another thread. A compressed file cannot be divided, but this lets one
// core unpack it while another works on its records.
class ReadAhead final : public ByteStream {
 public:
  // `input` outlives this.
  explicit ReadAhead(ByteStream& input) : input_(input) { Start({}); }

  size_t Read(char* into, size_t size) override {
    if (at_ == block_.size() && next_.valid()) {
      std::string used = std::exchange(block_, next_.get());
      at_ = 0;
      if (block_.size() == kBlockBytes) Start(std::move(used));
    }
    const size_t count = block_.copy(into, size, at_);
    at_ += count;
    return count;
  }

 private:
  static constexpr size_t kBlockBytes = 1 << 20;

  void Start(std::string block) {
    next_ = std::async(std::launch::async, [this, block = std::move(block)]() mutable {
      block.resize(kBlockBytes);
      size_t filled = 0;
      for (size_t count = 1; count > 0 && filled < kBlockBytes; filled += count) {
        count = input_.Read(&block[filled], kBlockBytes - filled);
      }
      block.resize(filled);
      return std::move(block);
    });
  }

  ByteStream& input_;
  std::string block_;
  size_t at_ = 0;
  std::future<std::string> next_;  // Destroying it waits for the thread.
};

}  // namespace quern
