// The state of a depth-first search for itemsets, which the three layouts share.
//
// A node of the search is an itemset and the baskets that hold it. The items that are frequent in
// those baskets are of three kinds:
//   perfect     In every one of the baskets, so it changes no count and is not searched.
//   candidate   Each starts a child, whose candidates are those that come before it.
//   excluded    Belongs to another branch. It matters only as proof that a set is not closed or not
//               maximal, so every such set is found once, with no table of those found before.
#pragma once

#include <bit>
#include <cstdint>
#include <exception>
#include <tuple>

#include "base/buffer.h"

namespace quern::mining {

enum class Family : uint8_t { kFrequent, kClosed, kMaximal };

constexpr uint32_t kAnySize = UINT32_MAX;

// The sizes only filter: they do not change which sets are closed or maximal.
struct Goal {
  Family family = Family::kFrequent;
  uint32_t min_count = 1;
  uint32_t min_size = 1;
  uint32_t max_size = kAnySize;
};

// Itemsets that have one count: `fixed` with any subset of `optional`, within a goal's sizes.
struct Cube {
  static constexpr size_t kMostOptional = 12;

  Indexes fixed;
  Indexes optional;
  uint32_t count = 0;
};

// The number of itemsets in a cube, or UINT64_MAX if there are at least that many.
uint64_t CountItemsets(size_t fixed, size_t optional, const Goal& goal);

class CubeSink {
 public:
  virtual ~CubeSink() = default;
  // The cube has `itemsets` itemsets, at least one. Returns the least count that is
  // still wanted, which never falls.
  virtual uint32_t Take(const Cube& cube, uint64_t itemsets) = 0;
};

struct TooManyItemsets : std::exception {};

// An item of a node, with the number of the node's baskets that hold it.
struct Extension {
  uint32_t item;
  uint32_t count;
};

class Search {
 public:
  // With no sink it only counts. It throws TooManyItemsets as soon as it has found over `most`.
  Search(const Goal& goal, uint32_t item_count, CubeSink* sink, uint64_t most);

  // Adds an item to the set, and on leaving takes it out with all that was added since.
  class Step {
   public:
    Step(Search& search, uint32_t item)
        : search_(search), fixed_(search.fixed_size_), optional_(search.optional_size_) {
      search.fixed_[search.fixed_size_++] = item;
    }
    ~Step() {
      search_.fixed_size_ = fixed_;
      search_.optional_size_ = optional_;
    }

   private:
    Search& search_;
    size_t fixed_;
    size_t optional_;
  };

  bool is(Family family) const { return goal_.family == family; }
  bool needs_excluded() const { return !is(Family::kFrequent); }
  uint32_t min_count() const { return goal_.min_count; }
  bool wants(uint32_t count) const { return count >= least_wanted_; }
  // Whether the sets with `more` further items are reported whatever else their baskets hold.
  bool IsLeaf(size_t more, size_t candidates) const {
    return is(Family::kFrequent) && (candidates == 0 || fixed_size_ + more >= goal_.max_size);
  }
  // Whether AddCounted may stand for reports of the sets with up to `more` further items.
  bool OnlyCounts(size_t more) const {
    return sink_ == nullptr && fixed_size_ + 1 >= goal_.min_size &&
           fixed_size_ + optional_size_ + more <= goal_.max_size;
  }
  uint64_t found() const { return found_; }

  void AddPerfect(uint32_t item) {
    if (is(Family::kFrequent)) {
      optional_[optional_size_++] = item;
    } else {
      fixed_[fixed_size_++] = item;
    }
  }

  // Takes out what was added after `item`. Only for closed and maximal sets.
  void DropPerfect(uint32_t item) {
    while (fixed_[fixed_size_ - 1] != item) --fixed_size_;
  }

  // Reports the node if the goal wants it. Returns whether to search its children.
  bool Arrive(uint32_t count, size_t candidates, size_t excluded) {
    if (!is(Family::kMaximal) || candidates + excluded == 0) Report(count);
    return candidates > 0 && fixed_size_ < goal_.max_size;
  }

  void Report(uint32_t count) {
    const bool whole = fixed_size_ >= goal_.min_size && optional_size_ < 64 &&
                       fixed_size_ + optional_size_ <= goal_.max_size;
    const uint64_t itemsets =
        whole ? uint64_t{1} << optional_size_ : CountItemsets(fixed_size_, optional_size_, goal_);
    Tally(itemsets);
    if (sink_ != nullptr) Deliver(optional_size_, count, itemsets);
  }

  void AddCounted(uint64_t cubes) {
    if (cubes > 0 && std::bit_width(cubes) + optional_size_ > 64) throw TooManyItemsets();
    if (cubes > 0) Tally(cubes << optional_size_);
  }

 private:
  void Tally(uint64_t itemsets) {
    if (__builtin_add_overflow(found_, itemsets, &found_)) found_ = UINT64_MAX;
    if (found_ > most_) throw TooManyItemsets();
  }
  void Deliver(size_t optional, uint32_t count, uint64_t itemsets);

  Goal goal_;
  CubeSink* const sink_;
  const uint64_t most_;
  uint32_t least_wanted_;
  uint64_t found_ = 0;
  Buffer<uint32_t> fixed_;
  Buffer<uint32_t> optional_;
  size_t fixed_size_ = 0;
  size_t optional_size_ = 0;
};

}  // namespace quern::mining
