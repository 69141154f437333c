#include "formats/gzip.h"

#include <zlib-ng.h>

#include <algorithm>
#include <string_view>

#include "base/buffer.h"
#include "base/error.h"

namespace quern {
namespace {

class Gunzip final : public ByteStream {
 public:
  explicit Gunzip(ByteStream& input) : input_(input) {
    while (rest_.size() < 2 && ReadMore()) continue;
    packed_ = rest_.starts_with("\x1F\x8B");
    constexpr int kGzipOnly = 16;
    if (packed_ && zng_inflateInit2(&stream_, MAX_WBITS + kGzipOnly) != Z_OK)
      throw std::bad_alloc();
  }
  Gunzip(const Gunzip&) = delete;
  ~Gunzip() override { zng_inflateEnd(&stream_); }

  size_t Read(char* into, size_t size) override {
    if (packed_) return Inflate(into, std::min<size_t>(size, UINT32_MAX));
    if (rest_.empty()) return input_.Read(into, size);
    const size_t count = rest_.copy(into, size);
    rest_.remove_prefix(count);
    return count;
  }

 private:
  // What is left over must be at the start of the block.
  bool ReadMore() {
    const size_t count = input_.Read(&block_[rest_.size()], block_.size() - rest_.size());
    rest_ = {block_.data(), rest_.size() + count};
    return count > 0;
  }

  size_t Inflate(char* into, uint32_t size) {
    stream_.next_out = reinterpret_cast<uint8_t*>(into);
    stream_.avail_out = size;
    while (size > 0 && stream_.avail_out == size) {
      const bool more = !rest_.empty() || ReadMore();
      if (between_members_) {
        if (!more) break;
        // A file may have several members, and zeros after the last.
        rest_.remove_prefix(std::min(rest_.find_first_not_of('\0'), rest_.size()));
        if (rest_.empty()) continue;
        zng_inflateReset(&stream_);
      }
      stream_.next_in = reinterpret_cast<const uint8_t*>(rest_.data());
      stream_.avail_in = rest_.size();
      const int status = zng_inflate(&stream_, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END) ThrowBadCompression(stream_.msg);
      between_members_ = status == Z_STREAM_END;
      rest_.remove_prefix(rest_.size() - stream_.avail_in);
    }
    return size - stream_.avail_out;
  }

  ByteStream& input_;
  Buffer<char> block_ = Buffer<char>(128 << 10);
  std::string_view rest_;
  zng_stream stream_{};
  bool packed_ = false;
  bool between_members_ = false;
};

}  // namespace

std::unique_ptr<ByteStream> WithoutGzip(ByteStream& input) {
  return std::make_unique<Gunzip>(input);
}

void ThrowBadCompression(const char* reason) {
  throw Error(ErrorCode::kBadInput, "the compressed data is damaged or cut short: {}",
              reason != nullptr ? reason : "it cannot be unpacked");
}

}  // namespace quern
