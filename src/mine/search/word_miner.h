// The layout for few items: a weighted basket is one word, with a bit for each item.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "mine/search/search.h"
#include "mine/search/word_kernels.h"

namespace quern::mining {

class WordMiner {
 public:
  static constexpr size_t kMostItems = 64;

  // Room for `rows` rows, which the caller fills in, with the size. Bit i stands for
  // extensions[i], of which the first `candidates` are candidates and the rest are excluded.
  WordRows& Start(size_t rows, std::span<const Extension> extensions, size_t candidates);

  // Searches all the children of the current node.
  void MineChildren(Search& search) { Descend(search, 0); }
  // Searches one child, and leaves the rows as they are for another.
  void MineChild(Search& search, size_t bit) { Visit(search, 0, bit); }

 private:
  struct Level {
    void Reserve(size_t size);

    Buffer<uint64_t> storage;
    WordRows rows = {};
    std::array<Extension, kMostItems> extensions;
    size_t size = 0;
    size_t candidates = 0;
  };

  void Descend(Search& search, size_t depth);
  void Visit(Search& search, size_t depth, size_t bit);
  void Merge(WordRows& rows, uint64_t key);
  bool TakeAll(Search& search, const Level& level, Level& scratch) const;
  bool MineByTable(Search& search, const Level& level);
  void ReportTable(Search& search, const Level& level, uint32_t set, size_t below) const;

  const WordKernels kernels_ = BestWordKernels();
  std::array<Level, kMostItems + 2> levels_;
  Buffer<uint32_t> slots_;
  Buffer<uint32_t> table_;
};

}  // namespace quern::mining
