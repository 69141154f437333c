// The layout for few baskets: an item is a column of bits, one for each basket.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <deque>
#include <span>

#include "mine/search/search.h"

namespace quern::mining {

template <size_t kWords>
class ColumnMiner {
 public:
  static constexpr uint32_t kMostBaskets = 64 * kWords;

  using Bits = std::array<uint64_t, kWords>;
  struct Column {
    Bits bits;
    Extension extension;
  };

  // Searches the children of the current node. The first `candidates` columns are its candidates,
  // and the rest are excluded.
  void MineChildren(Search& search, std::span<const Column> columns, size_t candidates,
                    size_t depth = 0) {
    const size_t first = search.is(Family::kMaximal) ? TakeRun(search, columns, candidates) : 0;
    if (levels_.size() == depth) levels_.emplace_back();
    Buffer<Column>& level = levels_[depth];
    if (level.size() < columns.size()) level.resize(columns.size());

    for (size_t chosen = first; chosen < candidates; ++chosen) {
      const Column& own = columns[chosen];
      const uint32_t count = own.extension.count;
      if (!search.wants(count)) continue;
      const Search::Step step(search, own.extension.item);
      if (search.IsLeaf(0, chosen)) {
        search.Report(count);
        continue;
      }
      // The excluded go first, since one that is perfect ends the branch.
      Column* const middle = level.data() + chosen;
      Column* end = middle;
      const uint32_t min_count = search.min_count();
      const auto dominates = [&](const Column& other) {
        const uint32_t both = Intersect(own, other, *end);
        end += both >= min_count;
        return both == count;
      };
      if (search.needs_excluded() && std::ranges::any_of(columns.subspan(chosen + 1), dominates)) {
        continue;
      }
      Column* begin = middle;
      for (size_t other = chosen; other-- > 0;) {
        const uint32_t both = Intersect(own, columns[other], begin[-1]);
        if (both == count) {
          search.AddPerfect(columns[other].extension.item);
        } else {
          begin -= both >= min_count;
        }
      }
      if (search.Arrive(count, middle - begin, end - middle)) {
        MineChildren(search, {begin, end}, middle - begin, depth + 1);
      }
    }
  }

 private:
  static uint32_t Intersect(const Column& own, const Column& other, Column& out) {
    uint32_t count = 0;
#pragma GCC unroll 8
    for (size_t word = 0; word < kWords; ++word) {
      const uint64_t both = own.bits[word] & other.bits[word];
      out.bits[word] = both;
      count += std::popcount(both);
    }
    out.extension = {other.extension.item, count};
    return count;
  }

  // If the set is frequent with its first few candidates, no child before the last of those has a
  // maximal set. With all of them, only that set can be one. Returns the first child to search.
  static size_t TakeRun(Search& search, std::span<const Column> columns, size_t candidates) {
    Column all = columns[0];
    for (size_t i = 1; i < candidates; ++i) {
      if (Intersect(all, columns[i], all) < search.min_count()) return i - 1;
    }
    Column scratch;
    for (const Column& column : columns.subspan(candidates)) {
      if (Intersect(all, column, scratch) >= search.min_count()) return candidates;
    }
    const Search::Step step(search, columns[0].extension.item);
    for (size_t i = 1; i < candidates; ++i) search.AddPerfect(columns[i].extension.item);
    search.Report(all.extension.count);
    return candidates;
  }

  std::deque<Buffer<Column>> levels_;
};

}  // namespace quern::mining
