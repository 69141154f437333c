// Pattern growth: each item's baskets are projected onto the items that are frequent among them,
// and searched in turn. A projection starts as lists of items, and moves to the layouts of
// word_miner.h and column_miner.h as soon as it is narrow or short enough.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "mine/search/basket_rows.h"
#include "mine/search/column_miner.h"
#include "mine/search/projection.h"
#include "mine/search/search.h"
#include "mine/search/word_miner.h"

namespace quern::mining {

class Miner {
 public:
  // `counts` has each item's count. `rows` has every basket with an item of `owned` and another,
  // at least up to the last of those, and whole unless only frequent itemsets are asked for.
  Miner(BasketRows rows, Indexes counts, ItemRange owned);

  // Finds the itemsets whose rarest item is `item`, which is owned.
  void Mine(uint32_t item, Search& search);

  // The other items that are in at least `min_count` baskets with `item`. Requires whole rows.
  const Buffer<Extension>& Companions(uint32_t item, uint32_t min_count);

 private:
  // Its rows number the items by their place in `extensions`. Each row has its candidates in
  // ascending order, and then its excluded items.
  struct Level {
    Buffer<uint32_t> words;  // As BasketRows has them.
    Occurrences occurrences;
    Buffer<Extension> extensions;
  };

  void IndexRoot();
  void Visit(Search& search, size_t depth, uint32_t own);
  // Of the node whose `count` baskets are at these occurrences of the level's item `own`.
  void Expand(Search& search, size_t depth, uint32_t own, std::span<const Occurrence> occurrences,
              uint32_t count);
  // These go on from `projection_` and `found_`.
  bool TakeAll(Search& search, size_t depth, uint32_t own, size_t candidates);
  void MineAsLists(Search& search, size_t depth, size_t candidates);
  void MineAsWords(Search& search, size_t candidates);
  template <size_t kWords>
  void MineAsColumns(Search& search, size_t candidates);

  template <size_t kWords>
  struct Columns {
    ColumnMiner<kWords> miner;
    Buffer<typename ColumnMiner<kWords>::Column> columns;
    Buffer<typename ColumnMiner<kWords>::Bits> rows;
  };

  const ItemRange owned_;
  size_t root_rows_ = 0;
  size_t root_end_;
  bool indexed_ = false;
  std::deque<Level> levels_;
  std::optional<WordMiner> root_words_;
  Projection projection_;
  Buffer<Extension> found_;  // Candidates, then the excluded.
  WordMiner words_;
  std::tuple<Columns<1>, Columns<2>, Columns<4>, Columns<8>> columns_;
};

}  // namespace quern::mining
