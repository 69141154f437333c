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
#include "mine/search/item_counter.h"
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
  // Its rows number the items by their place in `extensions`, and are in the order of the root's.
  struct Level {
    BasketRows rows;
    Occurrences occurrences;
    Buffer<Extension> extensions;
  };
  // The rows of a level that hold its item `own`. What is frequent in them is in `found_`.
  struct Node {
    const Level& level;
    Indexes rows;
    uint32_t own;
    uint32_t count;
    size_t candidates = 0;
  };

  const Occurrences& RootOccurrences();
  void Visit(Search& search, size_t depth, uint32_t own);
  void Expand(Search& search, size_t depth, Node node);
  bool TakeAll(Search& search, size_t depth, const Node& node);
  void SortCandidates(const Node& node);
  void MineAsLists(Search& search, size_t depth, const Node& node);
  void MineAsWords(Search& search, const Node& node);
  template <size_t kWords>
  void MineAsColumns(Search& search, const Node& node);

  template <size_t kWords>
  struct Columns {
    ColumnMiner<kWords> miner;
    Buffer<typename ColumnMiner<kWords>::Column> columns;
  };

  const ItemRange owned_;
  bool indexed_ = false;
  std::deque<Level> levels_;
  std::optional<WordMiner> root_words_;
  ItemCounter counter_;
  Buffer<Extension> found_;  // Candidates, then the excluded.
  // For the items in `found_`, their place there plus one, or their bit. Otherwise zero.
  std::vector<uint32_t> places_;
  std::vector<uint64_t> bits_;
  WordMiner words_;
  std::tuple<Columns<1>, Columns<2>, Columns<4>, Columns<8>> columns_;
};

}  // namespace quern::mining
