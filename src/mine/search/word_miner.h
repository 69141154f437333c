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

  struct Rows : WordRows {
    // A second word for each row, if the excluded items do not all fit in the first.
    uint64_t* overflow;
  };

  // Room for `rows` rows, which the caller fills in, with the size. Bit i stands for
  // extensions[i], of which the first `candidates` are candidates and the rest are excluded. There
  // may be twice kMostItems of them, as long as the candidates fit in a word.
  Rows& Start(size_t rows, std::span<const Extension> extensions, size_t candidates);

  // Searches all the children of the current node.
  void MineChildren(Search& search) { Descend(search, 0); }
  // Searches one child, and leaves the rows as they are for another.
  void MineChild(Search& search, size_t bit) { Visit(search, 0, bit); }

 private:
  struct Level {
    void Reserve(size_t size);

    Buffer<uint64_t> storage;
    Rows rows = {};
    std::array<Extension, kMostItems> extensions;
    size_t size = 0;
    size_t candidates = 0;
    uint64_t overflow_bits = 0;  // Those that still matter.
  };

  void Descend(Search& search, size_t depth);
  void Visit(Search& search, size_t depth, size_t bit);
  // Sets the overflow of `child`, whose rows are those of `level` with the bits `wanted`. Returns
  // the highest count among its items.
  uint32_t SelectOverflow(const Level& level, uint64_t wanted, uint32_t min_count,
                          Level& child) const;
  void FoldOverflow(Level& level) const;
  template <bool kOverflows>
  void Merge(Rows& rows, uint64_t key, uint64_t overflow_key);
  size_t TakeRun(Search& search, const Level& level, Level& scratch) const;
  bool MineByTable(Search& search, const Level& level);
  void ReportTable(Search& search, const Level& level, uint32_t set, size_t below) const;

  const WordKernels kernels_ = BestWordKernels();
  std::array<Level, kMostItems + 2> levels_;
  Buffer<uint32_t> slots_;
  Buffer<uint32_t> table_;
};

}  // namespace quern::mining
