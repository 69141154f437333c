// A long list of strings, compressed in blocks so that any one is cheap to reach.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "store/blob.h"

namespace quern {

struct TextBlocks {
  struct End {
    uint64_t texts;
    uint64_t bytes;
  };

  Blob ends;    // An End for each block.
  Blob frames;  // Each block is a zstd frame of 32-bit lengths, then the strings.

  auto Fields() { return std::tie(ends, frames); }
};

TextBlocks Compress(std::span<const std::string_view> texts, unsigned threads, BlobWriter& out);

// Remembers the last block, so texts are best read in order.
class TextBlockReader {
 public:
  TextBlockReader(BlobFiles& files, const TextBlocks& blocks) : files_(&files), blocks_(blocks) {}

  // The result lasts until the next call.
  std::string_view Read(uint32_t index) {
    if (index - first_ >= texts_.size()) Load(index);
    return texts_[index - first_];
  }

 private:
  void Load(uint32_t index);

  BlobFiles* files_;
  TextBlocks blocks_;
  uint32_t first_ = 0;
  std::vector<char> block_;
  std::vector<std::string_view> texts_;
};

}  // namespace quern
