#include "shuffle/runs.h"

#include <algorithm>
#include <map>
#include <string>

namespace quern {
namespace {

// An estimate of what a block takes once it is decoded, indexed and sorted.
uint64_t MemoryFor(const Block& block) { return (4 * block.length()) + (96 * block.rows); }

std::string First(const Block& block) { return block.first_key + block.first_order; }
std::string Last(const Block& block) { return block.last_key + block.last_order; }

// Such a block is read only in its key's own round.
bool OneKey(const Block& block) { return block.sorted() && First(block) == Last(block); }

bool Fits(std::span<const Block> blocks, uint64_t memory) {
  uint64_t total = 0;
  for (const Block& block : blocks) total += MemoryFor(block);
  return total <= memory;
}

// The first key of each round but the first. No key starts with another, so a key and a zero byte
// is the least text above it.
std::vector<std::string> ChooseCuts(std::span<const Block> blocks, const KeyRange& range,
                                    uint64_t memory) {
  std::map<std::string, uint64_t> starting;
  for (const Block& block : blocks) {
    if (block.sorted()) starting[First(block)] += MemoryFor(block);
  }
  std::vector<std::string> cuts;
  const auto cut = [&](const std::string& key) {
    const bool inside = (!range.from || key > *range.from) && (!range.to || key < *range.to);
    if (inside && (cuts.empty() || cuts.back() != key)) cuts.push_back(key);
  };
  uint64_t held = 0;
  for (const auto& [key, needed] : starting) {
    held += needed;
    if (held <= memory / 2) continue;
    cut(key);
    held = needed;
    if (needed <= memory / 2) continue;
    cut(key + '\0');
    held = 0;
  }
  return cuts;
}

}  // namespace

std::vector<MergeRound> CutIntoRounds(std::span<const Block> blocks, const KeyRange& range,
                                      std::span<const std::string> cuts) {
  std::vector<MergeRound> rounds(cuts.size() + 1);
  const auto round_of = [&](const std::string& key) -> size_t {
    return std::ranges::upper_bound(cuts, key) - cuts.begin();
  };
  for (size_t i = 0; i < rounds.size(); ++i) {
    KeyRange& own = rounds[i].range;
    own = {i == 0 ? range.from : cuts[i - 1], i == cuts.size() ? range.to : cuts[i]};
    rounds[i].one_key = own.from && own.to == *own.from + '\0';
  }
  for (const Block& block : blocks) {
    const size_t first = block.sorted() ? round_of(First(block)) : 0;
    const size_t last = block.sorted() ? round_of(Last(block)) : cuts.size();
    for (size_t i = first; i <= last; ++i) rounds[i].blocks.push_back(&block);
  }
  return rounds;
}

std::vector<MergeRound> PlanRounds(std::span<const Block> blocks, const KeyRange& range,
                                   uint64_t memory) {
  if (Fits(blocks, memory)) return CutIntoRounds(blocks, range, {});
  return CutIntoRounds(blocks, range, ChooseCuts(blocks, range, memory));
}

std::vector<std::span<const Block>> PlanMerges(std::span<const Block> blocks, uint64_t memory) {
  if (Fits(blocks, memory)) return {};
  std::vector<std::span<const Block>> parts;
  size_t part = 0;
  size_t runs = 0;
  uint64_t needed = 0;
  for (size_t first = 0, end = 0; first < blocks.size(); first = end) {
    uint64_t largest = 0;
    do {
      if (!OneKey(blocks[end])) largest = std::max(largest, MemoryFor(blocks[end]));
      ++end;
    } while (end < blocks.size() && blocks[end - 1].sorted() && blocks[end].sorted() &&
             Last(blocks[end - 1]) <= First(blocks[end]));
    if (runs >= 2 && needed + largest > memory / 2) {
      parts.push_back(blocks.subspan(part, first - part));
      part = first;
      runs = needed = 0;
    }
    ++runs;
    needed += largest;
  }
  if (!parts.empty()) parts.push_back(blocks.subspan(part));
  return parts;
}

}  // namespace quern
