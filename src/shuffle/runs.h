// Plans how to merge sorted blocks that do not fit in memory together.
//
// A run is a row of blocks whose keys ascend, or one block that is not sorted. Reading a range of
// keys takes the blocks within it, and one more of each run. So a few runs can be read in rounds of
// any size, and many must first be merged into fewer.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "shuffle/block.h"

namespace quern {

// Some keys, and the blocks that may hold them, in their first order.
struct MergeRound {
  KeyRange range;
  std::vector<const Block*> blocks;
  bool one_key = false;  // Then it may be of any size.
};

// Divides `range` at the ascending keys `cuts`, which lie within it.
std::vector<MergeRound> CutIntoRounds(std::span<const Block> blocks, const KeyRange& range,
                                      std::span<const std::string> cuts);

// Divides `range` into ascending rounds that each take about `memory` to read.
std::vector<MergeRound> PlanRounds(std::span<const Block> blocks, const KeyRange& range,
                                   uint64_t memory);

// Nothing if the blocks can be read in rounds as they are. Otherwise consecutive parts of them,
// each of which should become one run.
std::vector<std::span<const Block>> PlanMerges(std::span<const Block> blocks, uint64_t memory);

}  // namespace quern
