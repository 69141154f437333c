#include "mine/search/search.h"

#include <algorithm>

namespace quern::mining {
namespace {

// Saturates at UINT64_MAX.
uint64_t Choose(uint64_t from, uint64_t chosen) {
  __uint128_t ways = 1;
  for (uint64_t i = 0; i < std::min(chosen, from - chosen); ++i) {
    ways = ways * (from - i) / (i + 1);
    if (ways >= UINT64_MAX) return UINT64_MAX;
  }
  return static_cast<uint64_t>(ways);
}

}  // namespace

uint64_t CountItemsets(size_t fixed, size_t optional, const Goal& goal) {
  const size_t largest = std::min<size_t>(fixed + optional, goal.max_size);
  uint64_t total = 0;
  for (size_t size = std::max<size_t>(fixed, goal.min_size); size <= largest; ++size) {
    if (__builtin_add_overflow(total, Choose(optional, size - fixed), &total)) return UINT64_MAX;
  }
  return total;
}

Search::Search(const Goal& goal, uint32_t item_count, CubeSink* sink, uint64_t most)
    : goal_(goal),
      sink_(sink),
      most_(most),
      least_wanted_(goal.min_count),
      fixed_(item_count),
      optional_(item_count) {}

// Large cubes are cut up, so that their work can be shared out and cut short.
void Search::Deliver(size_t optional, uint32_t count, uint64_t itemsets) {
  if (itemsets == 0 || !wants(count)) return;
  if (optional > Cube::kMostOptional) {
    Deliver(Cube::kMostOptional, count, CountItemsets(fixed_size_, Cube::kMostOptional, goal_));
    for (size_t last = Cube::kMostOptional; last < optional && wants(count); ++last) {
      const Step step(*this, optional_[last]);
      Deliver(last, count, CountItemsets(fixed_size_, last, goal_));
    }
    return;
  }
  const Cube cube = {{fixed_.data(), fixed_size_}, {optional_.data(), optional}, count};
  least_wanted_ = std::max(least_wanted_, sink_->Take(cube, itemsets));
  if (!is(Family::kMaximal)) goal_.min_count = least_wanted_;
}

}  // namespace quern::mining
