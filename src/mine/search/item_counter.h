#pragma once

#include <cstdint>
#include <vector>

#include "mine/search/basket_rows.h"
#include "mine/search/search.h"

namespace quern::mining {

// Calls visit(weight, begin, is_end) for each of the rows `chosen`, which all hold the item `own`.
// With `whole` unset a row ends just before that item.
template <typename Visit>
void ScanRows(const BasketRows& rows, Indexes chosen, uint32_t own, bool whole, Visit visit) {
  constexpr size_t kAhead = 8;
  for (size_t i = 0; i < chosen.size(); ++i) {
    if (i + kAhead < chosen.size()) __builtin_prefetch(&rows.words[chosen[i + kAhead]]);
    const Indexes items = rows.items(chosen[i]);
    const uint32_t* const end = items.data() + items.size();
    if (whole) {
      visit(rows.weight(chosen[i]), items.data(), [end](const uint32_t* at) { return at == end; });
    } else {
      visit(rows.weight(chosen[i]), items.data(), [own](const uint32_t* at) { return *at == own; });
    }
  }
}

// Counts the companions of one item at a time, in an array that is reused.
class ItemCounter {
 public:
  explicit ItemCounter(uint32_t item_count) : counts_(item_count), touched_(item_count + 1) {}

  // The items below `end` that are in at least `min_count` of the baskets `chosen`, in ascending
  // order. These all hold the item `own`, and `end` is either that or beyond every item.
  void Count(const BasketRows& rows, Indexes chosen, uint32_t own, uint32_t end, uint32_t min_count,
             Buffer<Extension>& out);

 private:
  std::vector<uint32_t> counts_;  // All zero between calls.
  Buffer<uint32_t> touched_;
};

}  // namespace quern::mining
