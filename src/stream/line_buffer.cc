#include "stream/line_buffer.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "base/units.h"

namespace quern {
namespace {

constexpr size_t kReadSize = 256 << 10;

}  // namespace

LineBuffer::LineBuffer(std::string origin, uint64_t memory)
    : origin_(std::move(origin)),
      longest_line_(std::clamp<uint64_t>(memory / 8, 1 << 20, 1 << 28)) {}

std::span<char> LineBuffer::Space() {
  size_ -= given_;
  if (given_ > 0) std::memmove(bytes_.data(), bytes_.data() + given_, size_);
  given_ = 0;
  if (size_ > longest_line_) {
    throw Error(ErrorCode::kSizeLimit,
                "{} has a line of more than {}. Check that it is text with newlines, or give more "
                "--memory",
                origin_, FormatSize(longest_line_));
  }
  bytes_.resize(std::max(bytes_.size(), size_ + kReadSize));
  return {bytes_.data() + size_, kReadSize};
}

std::string_view LineBuffer::Commit(size_t size) {
  if (size == 0 && size_ > 0) bytes_[size_ + size++] = '\n';
  const auto* const last = static_cast<const char*>(memrchr(&bytes_[size_], '\n', size));
  size_ += size;
  given_ = last == nullptr ? 0 : last + 1 - bytes_.data();
  return {bytes_.data(), given_};
}

}  // namespace quern
