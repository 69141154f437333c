#include "mine/search/word_miner.h"

#include <algorithm>
#include <bit>

namespace quern::mining {
namespace {

// Up to this many candidates, a table of all their subsets is cheaper than a search.
constexpr size_t kTableBitsToCount = 12;
constexpr size_t kTableBitsToList = 5;
constexpr size_t kFewestRowsToMerge = 8;
constexpr int kMostSlotBits = 16;
constexpr uint64_t kMixer = 0x9E37'79B9'7F4A'7C15;

uint64_t LowBits(size_t count) { return count == 64 ? UINT64_MAX : (uint64_t{1} << count) - 1; }

}  // namespace

void WordMiner::Level::Reserve(size_t size) {
  const size_t room = size + kSlack;
  if (storage.size() >= 3 * room) return;
  storage.clear();
  storage.resize(3 * room);
  rows = {{storage.data(), storage.data() + room, 0}, storage.data() + 2 * room};
}

WordMiner::Rows& WordMiner::Start(size_t rows, std::span<const Extension> extensions,
                                  size_t candidates) {
  Level& level = levels_[0];
  level.Reserve(rows);
  level.size = std::min(extensions.size(), kMostItems);
  std::copy_n(extensions.begin(), level.size, level.extensions.begin());
  level.candidates = candidates;
  level.overflow_bits = LowBits(extensions.size() - level.size);
  return level.rows;
}

void WordMiner::Descend(Search& search, size_t depth) {
  Level& level = levels_[depth];
  if (search.is(Family::kFrequent) && MineByTable(search, level)) return;
  // An excluded item matters to a closed set only if it is in all its baskets. So rows that differ
  // only in those can merge, and keep the ones that they share.
  const bool whole = search.is(Family::kMaximal);
  const uint64_t key = LowBits(whole ? level.size : level.candidates);
  if (level.overflow_bits == 0) {
    Merge<false>(level.rows, key, 0);
  } else {
    Merge<true>(level.rows, key, whole ? level.overflow_bits : 0);
  }
  levels_[depth + 1].Reserve(level.rows.size);
  const size_t first = whole ? TakeRun(search, level, levels_[depth + 1]) : 0;
  for (size_t bit = first; bit < level.candidates; ++bit) Visit(search, depth, bit);
}

void WordMiner::Visit(Search& search, size_t depth, size_t bit) {
  const Level& level = levels_[depth];
  const auto [item, count] = level.extensions[bit];
  if (!search.wants(count)) return;
  const Search::Step step(search, item);
  if (search.IsLeaf(0, bit)) {
    search.Report(count);
    return;
  }
  Level& child = levels_[depth + 1];
  child.Reserve(level.rows.size);
  kernels_.select(level.rows, uint64_t{1} << bit, child.rows);
  const size_t counted = search.needs_excluded() ? level.size : bit;
  std::array<uint32_t, kMostItems> counts;
  kernels_.count(child.rows, counted, counts.data());

  const uint32_t min_count = search.min_count();
  std::array<uint8_t, kMostItems + 1> excluded;
  size_t excluded_size = 0;
  for (size_t other = bit + 1; other < counted; ++other) {
    if (counts[other] == count) return;
    excluded[excluded_size] = other;
    excluded_size += counts[other] >= min_count;
  }
  if (SelectOverflow(level, uint64_t{1} << bit, min_count, child) == count) return;
  std::array<uint8_t, kMostItems> sources;
  size_t candidates = 0;
  for (size_t other = 0; other < bit; ++other) {
    if (counts[other] == count) {
      search.AddPerfect(level.extensions[other].item);
    } else if (counts[other] >= min_count) {
      // Most frequent first, which keeps the children with many candidates small.
      size_t at = candidates++;
      for (; at > 0 && counts[sources[at - 1]] < counts[other]; --at) sources[at] = sources[at - 1];
      sources[at] = other;
    }
  }
  if (!search.Arrive(count, candidates, excluded_size + std::popcount(child.overflow_bits))) return;

  std::copy_n(excluded.begin(), excluded_size, sources.begin() + candidates);
  child.candidates = candidates;
  child.size = candidates + excluded_size;
  for (size_t i = 0; i < child.size; ++i) {
    child.extensions[i] = {level.extensions[sources[i]].item, counts[sources[i]]};
  }
  kernels_.permute(child.rows, sources.data(), child.size);
  if (child.overflow_bits != 0) FoldOverflow(child);
  Descend(search, depth + 1);
}

inline uint32_t WordMiner::SelectOverflow(const Level& level, uint64_t wanted, uint32_t min_count,
                                          Level& child) const {
  child.overflow_bits = 0;
  if (level.overflow_bits == 0) return 0;
  // The second words are carried as if they were weights.
  WordRows carried = {child.rows.words, child.rows.overflow, 0};
  kernels_.select({level.rows.words, level.rows.overflow, level.rows.size}, wanted, carried);
  std::array<uint32_t, kMostItems> counts;
  kernels_.count({child.rows.overflow, child.rows.weights, child.rows.size},
                 std::bit_width(level.overflow_bits), counts.data());
  uint32_t highest = 0;
  for (uint64_t bits = level.overflow_bits; bits != 0; bits &= bits - 1) {
    const uint32_t count = counts[std::countr_zero(bits)];
    if (count >= min_count) child.overflow_bits |= bits & -bits;
    highest = std::max(highest, count);
  }
  return highest;
}

// Moves the overflow into the first words, if there is now room. Excluded items need no names.
void WordMiner::FoldOverflow(Level& level) const {
  if (level.size + std::popcount(level.overflow_bits) > kMostItems) return;
  std::array<uint8_t, kMostItems> sources;
  size_t size = 0;
  for (uint64_t& bits = level.overflow_bits; bits != 0; bits &= bits - 1) {
    sources[size++] = std::countr_zero(bits);
  }
  WordRows overflow = {level.rows.overflow, nullptr, level.rows.size};
  kernels_.permute(overflow, sources.data(), size);
  for (size_t i = 0; i < overflow.size; ++i) level.rows.words[i] |= overflow.words[i] << level.size;
  level.size += size;
}

// A collision only leaves two equal rows apart, so there is no probing. A slot from an earlier call
// fails the comparison, so there is no clearing.
template <bool kOverflows>
void WordMiner::Merge(Rows& rows, uint64_t key, uint64_t overflow_key) {
  if (rows.size < kFewestRowsToMerge) return;
  if (slots_.empty()) slots_.assign(size_t{1} << kMostSlotBits, 0U);
  const int shift = 64 - std::min<int>(std::bit_width(rows.size) + 2, kMostSlotBits);
  const auto [words, weights, size] = WordRows(rows);
  uint64_t* const overflows = rows.overflow;
  uint32_t* const slots = slots_.data();
  size_t kept = 0;
  for (size_t i = 0; i < size; ++i) {
    const uint64_t word = words[i];
    const uint64_t weight = weights[i];
    const uint64_t overflow = kOverflows ? overflows[i] : 0;
    uint32_t& slot = slots[((word & key) + (overflow & overflow_key) * kMixer) * kMixer >> shift];
    // The row is appended empty, so that it can merge with itself if it is new.
    words[kept] = word;
    weights[kept] = 0;
    if (kOverflows) overflows[kept] = overflow;
    const size_t seen = std::min<size_t>(slot, kept);
    uint64_t difference = (words[seen] ^ word) & key;
    if (kOverflows) difference |= (overflows[seen] ^ overflow) & overflow_key;
    const size_t same = -static_cast<size_t>(difference == 0);
    const size_t at = (seen & same) | (kept & ~same);
    words[at] &= word;
    weights[at] += weight;
    if (kOverflows) overflows[at] &= overflow;
    slot = at;
    kept += at == kept;
  }
  rows.size = kept;
}

// As in ColumnMiner.
size_t WordMiner::TakeRun(Search& search, const Level& level, Level& scratch) const {
  const uint64_t all = LowBits(level.candidates);
  std::array<uint32_t, kMostItems + 1> by_run = {};
  for (size_t i = 0; i < level.rows.size; ++i) {
    by_run[std::countr_one(level.rows.words[i] & all)] += level.rows.weights[i];
  }
  size_t run = level.candidates;
  for (uint32_t count = by_run[run]; count < search.min_count();) count += by_run[--run];
  if (run < level.candidates) return run - 1;

  kernels_.select(level.rows, all, scratch.rows);
  std::array<uint32_t, kMostItems> counts;
  kernels_.count(scratch.rows, level.size, counts.data());
  for (size_t bit = level.candidates; bit < level.size; ++bit) {
    if (counts[bit] >= search.min_count()) return run;
  }
  SelectOverflow(level, all, search.min_count(), scratch);
  if (scratch.overflow_bits != 0) return run;
  const Search::Step step(search, level.extensions[0].item);
  for (size_t bit = 1; bit < level.candidates; ++bit) search.AddPerfect(level.extensions[bit].item);
  search.Report(counts[0]);
  return run;
}

bool WordMiner::MineByTable(Search& search, const Level& level) {
  const bool only_counts = search.OnlyCounts(level.size);
  if (level.size > (only_counts ? kTableBitsToCount : kTableBitsToList)) return false;
  table_.resize((size_t{1} << kTableBitsToCount) + kSlack);
  std::fill_n(table_.begin(), std::max(size_t{1} << level.size, kSlack), 0);
  for (size_t i = 0; i < level.rows.size; ++i) table_[level.rows.words[i]] += level.rows.weights[i];
  const size_t frequent = kernels_.sum_supersets(table_.data(), level.size, search.min_count());
  if (only_counts) {
    search.AddCounted(frequent - 1);  // Entry 0 is the node itself.
  } else {
    ReportTable(search, level, 0, level.size);
  }
  return true;
}

void WordMiner::ReportTable(Search& search, const Level& level, uint32_t set, size_t below) const {
  for (size_t bit = 0; bit < below; ++bit) {
    const uint32_t larger = set | 1U << bit;
    if (!search.wants(table_[larger])) continue;
    const Search::Step step(search, level.extensions[bit].item);
    if (search.Arrive(table_[larger], bit, 0)) ReportTable(search, level, larger, bit);
  }
}

}  // namespace quern::mining
