// Baskets before their items have ranks. Each page numbers its items for itself.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "formats/time_text.h"
#include "mine/job.h"
#include "store/interner.h"

namespace quern::mining {

struct Vocabulary {
  TextList items;
  TextList names;  // Empty if the items have none.
  Buffer<uint32_t> counts;
  uint64_t baskets = 0;
  uint64_t squares = 0;  // The sum of the squares of the baskets' sizes.

  auto Fields() { return std::tie(items, names, counts, baskets, squares); }
};

// When a basket was bought, or else its place in the input.
struct Moment {
  double time = NAN;
  ParsedTime::Form form = ParsedTime::Form::kEpoch;

  auto Fields() { return std::tie(time, form); }
};

// Baskets that are not empty, each of distinct items.
struct PageContents {
  Buffer<uint32_t> sizes;
  Buffer<uint32_t> entries;
  TextList ids;                 // Only while baskets may be in parts.
  std::vector<Moment> moments;  // Only for an evaluation.

  static PageContents Read(const Block& block);

  // Calls use(basket, items) with each.
  template <typename Use>
  void ForEach(Use use) const {
    const uint32_t* items = entries.data();
    for (size_t basket = 0; basket < sizes.size(); items += sizes[basket++]) {
      use(basket, Indexes(items, sizes[basket]));
    }
  }
};

struct Page {
  Vocabulary vocabulary;
  PageContents contents;

  auto Fields() {
    return std::tie(vocabulary, contents.sizes, contents.entries, contents.ids, contents.moments);
  }

  // As two blocks. The `rows` of the second is its size in words.
  void Put(BlockSink& out, std::optional<uint32_t> partition) const;
  static void ForEach(const TaskInput& task, const std::function<void(const Page&)>& use);
};

class PageBuilder {
 public:
  // `take` is given each page as it reaches `words`.
  PageBuilder(const Options& options, uint64_t words, std::function<void(Page)> take)
      : options_(options), words_(words), take_(std::move(take)) {}

  // The builder's number for an item. It keeps the first name that is not empty.
  uint32_t Number(std::string_view item, std::string_view name = {});
  Buffer<uint32_t> Numbers(const Vocabulary& vocabulary);
  bool lacks_name(uint32_t number) const { return options_.named && names_[number].empty(); }

  void Add(uint32_t number) {
    State& state = states_[number];
    if (state.basket == basket_) return;
    if (state.count++ == 0) {
      state.local = used_.size();
      used_.push_back(number);
    }
    state.basket = basket_;
    page_.contents.entries.push_back(state.local);
  }
  // Ends the basket of the items added since the last, unless there are none.
  void EndBasket(std::string_view id = {}, Moment moment = {});
  // Ends the page, unless it is empty.
  void Flush();

 private:
  struct State {
    uint64_t basket = 0;  // The last that held the item.
    uint32_t count = 0;   // These two are for the current page.
    uint32_t local = 0;
  };

  const Options& options_;
  const uint64_t words_;
  const std::function<void(Page)> take_;
  Interner items_;
  std::vector<std::string> names_;
  std::vector<State> states_;
  Buffer<uint32_t> used_;
  Page page_;
  uint64_t basket_ = 1;
  size_t basket_start_ = 0;
};

}  // namespace quern::mining
