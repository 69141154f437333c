#include "mine/stages/threshold.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "mine/search/miner.h"

namespace quern::mining {
namespace {

// How many itemsets of two or more items to aim for. Most do not make a rule.
uint64_t Wanted(const Options& options) {
  if (options.recommends()) return 100'000;
  return options.target == Target::kRules ? 10'000 : 1'000;
}

// Nothing if there are more than `most`.
std::optional<uint64_t> Probe(const Goal& goal, const BasketRows& sample, Indexes counts,
                              uint64_t most) {
  // The sample's counts follow the ranks only roughly, so a few of these items may be too rare.
  uint32_t end = counts.size();
  while (end > 0 && counts[end - 1] < goal.min_count) --end;
  RowMerger rows;
  for (size_t row = 0; row < sample.end(); row = sample.next(row)) {
    const Indexes items = sample.items(row);
    const Indexes kept(items.begin(), std::ranges::lower_bound(items, end));
    if (kept.size() > 1) rows.Add(kept, sample.weight(row));
  }
  Miner miner(std::move(rows).Release(), counts.first(end), {0, end});
  Search search(goal, end, nullptr, most);
  try {
    for (uint32_t item = 0; item < end; ++item) miner.Mine(item, search);
  } catch (const TooManyItemsets&) {
    return std::nullopt;
  }
  return search.found();
}

}  // namespace

uint32_t ChooseMinCount(const Options& options, const BasketRows& sample, uint32_t item_count,
                        double scale) {
  Buffer<uint32_t> counts(item_count, 0U);
  for (size_t row = 0; row < sample.end(); row = sample.next(row)) {
    for (const uint32_t item : sample.items(row)) counts[item] += sample.weight(row);
  }
  const uint32_t highest = counts.empty() ? 0 : std::ranges::max(counts);
  if (highest < 2) return 1;

  // A bisection on a scale of ratios. What only one basket holds is no pattern, so 1 is not tried.
  const uint64_t wanted = Wanted(options);
  uint32_t too_low = 1;
  uint32_t high = highest;
  while (high > too_low + 1) {
    const auto middle = static_cast<uint32_t>(std::sqrt(static_cast<double>(high) * too_low));
    const uint32_t tried = std::clamp(std::max(middle, high / 4), too_low + 1, high - 1);
    const auto found = Probe({options.family, tried, 2, std::max(options.max_size, 2U)}, sample,
                             counts, 3 * wanted);
    (found ? high : too_low) = tried;
    if (found && *found >= wanted) break;
  }
  return static_cast<uint32_t>(std::min<double>(std::round(high * scale), UINT32_MAX));
}

}  // namespace quern::mining
