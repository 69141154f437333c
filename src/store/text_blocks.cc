#include "store/text_blocks.h"

#include <zstd.h>

#include <algorithm>
#include <memory>

#include "base/bytes.h"
#include "base/parallel.h"

namespace quern {
namespace {

constexpr size_t kBlockTexts = 2048;
constexpr size_t kBlockBytes = 64 << 10;
constexpr size_t kBlocksPerTask = 64;

class BlockCompressor {
 public:
  BlockCompressor() {
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, 1);
    // Random ids are full of short chance matches, which cost both time and space.
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_minMatch, 7);
  }

  std::string Compress(std::span<const std::string_view> texts) {
    constexpr size_t kAhead = 16;  // The texts lie all over memory.
    block_.bytes().clear();
    for (const std::string_view text : texts) block_.Put<uint32_t>(text.size());
    for (size_t i = 0; i < texts.size(); ++i) {
      if (i + kAhead < texts.size()) {
        __builtin_prefetch(texts[i + kAhead].data());
        __builtin_prefetch(texts[i + kAhead].end());
      }
      block_.bytes() += texts[i];
    }
    const std::string& plain = block_.bytes();
    frame_.resize(ZSTD_compressBound(plain.size()));
    const size_t size =
        ZSTD_compress2(context_.get(), frame_.data(), frame_.size(), plain.data(), plain.size());
    Check(ZSTD_isError(size) == 0, "zstd compresses any bytes");
    return frame_.substr(0, size);
  }

 private:
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
  ByteWriter block_;
  std::string frame_;
};

std::vector<TextBlocks::End> CutBlocks(std::span<const std::string_view> texts) {
  std::vector<TextBlocks::End> ends;
  for (size_t at = 0; at < texts.size();) {
    const size_t limit = std::min(at + kBlockTexts, texts.size());
    for (size_t bytes = 0; at < limit && bytes < kBlockBytes; ++at) bytes += texts[at].size();
    ends.push_back({at, 0});
  }
  return ends;
}

}  // namespace

TextBlocks Compress(std::span<const std::string_view> texts, unsigned threads, BlobWriter& out) {
  std::vector<TextBlocks::End> ends = CutBlocks(texts);
  std::vector<std::string> frames(ends.size());
  ParallelFor((ends.size() + kBlocksPerTask - 1) / kBlocksPerTask, threads, [&](size_t task) {
    thread_local BlockCompressor compressor;
    const size_t last = std::min((task + 1) * kBlocksPerTask, ends.size());
    for (size_t block = task * kBlocksPerTask; block < last; ++block) {
      const size_t first = block == 0 ? 0 : ends[block - 1].texts;
      frames[block] = compressor.Compress(texts.subspan(first, ends[block].texts - first));
    }
  });
  uint64_t size = 0;
  for (size_t block = 0; block < ends.size(); ++block) {
    ends[block].bytes = size += frames[block].size();
  }
  std::string joined;
  joined.reserve(size);
  for (const std::string& frame : frames) joined += frame;
  return {out.Add(BytesOf(ends)), out.Add(joined)};
}

void TextBlockReader::Load(uint32_t index) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  const auto fail = [this] {
    ThrowDamaged(files_->Path(blocks_.frames.file), "a block of text cannot be unpacked");
  };
  texts_.clear();
  const auto ends = files_->Open(blocks_.ends).Array<TextBlocks::End>();
  const auto end = std::ranges::upper_bound(ends, index, {}, &TextBlocks::End::texts);
  if (end == ends.end()) fail();
  const TextBlocks::End begin = end == ends.begin() ? TextBlocks::End{} : end[-1];
  const std::string_view frame =
      files_->Open(blocks_.frames).Read(begin.bytes, end->bytes - begin.bytes);
  const uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size >= ZSTD_CONTENTSIZE_ERROR) fail();
  block_.resize(size);
  if (ZSTD_decompressDCtx(context.get(), block_.data(), size, frame.data(), frame.size()) != size) {
    fail();
  }
  ByteReader strings(BytesOf(block_));
  ByteReader lengths(strings.GetRaw((end->texts - begin.texts) * sizeof(uint32_t)));
  first_ = begin.texts;
  while (!lengths.done()) texts_.push_back(strings.GetRaw(lengths.Get<uint32_t>()));
}

}  // namespace quern
