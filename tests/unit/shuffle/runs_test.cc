#include "shuffle/runs.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "shuffle/counted_runs.h"

namespace quern {
namespace {

constexpr int kKeys = 40;

std::string KeyOf(int number) { return fmt::format("{:03}", number); }

// Runs of blocks over small keys, some of which span several blocks.
std::vector<Block> AnyBlocks() {
  std::vector<Block> blocks;
  for (int runs = *rc::gen::inRange(0, 8); runs > 0; --runs) {
    for (int first = *rc::gen::inRange(0, kKeys); first < kKeys;) {
      const int last = std::min(first + *rc::gen::inRange(0, 6), kKeys - 1);
      blocks.push_back({"", 10, Block::Route::kKeyRange, KeyOf(first), KeyOf(last)});
      first = last + *rc::gen::element(0, 1, 1, 5);
    }
    if (*rc::gen::inRange(0, 4) == 0) blocks.push_back({.rows = 10});
  }
  return blocks;
}

RC_GTEST_PROP(Runs, EachKeyIsInOneRoundThatHasItsBlocksInOrder, ()) {
  const std::vector<Block> blocks = AnyBlocks();
  const std::vector<MergeRound> rounds =
      PlanRounds(blocks, {KeyOf(5), KeyOf(35)}, *rc::gen::inRange(0, 20'000));
  for (int number = 0; number < kKeys; ++number) {
    const std::string key = KeyOf(number);
    const auto covers = [&](const MergeRound& round) {
      return round.range.from <= key && key < round.range.to;
    };
    const auto round = std::ranges::find_if(rounds, covers);
    RC_ASSERT(std::ranges::count_if(rounds, covers) == (number >= 5 && number < 35 ? 1 : 0));
    if (round == rounds.end()) continue;
    RC_ASSERT(std::ranges::is_sorted(round->blocks));
    for (const Block& block : blocks) {
      if (block.route != Block::Route::kAll && (key < block.first_key || key > block.last_key))
        continue;
      RC_ASSERT(std::ranges::count(round->blocks, &block) == 1);
    }
  }
}

RC_GTEST_PROP(Runs, MergesCoverAllBlocksInOrder, ()) {
  const std::vector<Block> blocks = AnyBlocks();
  const auto parts = PlanMerges(blocks, *rc::gen::inRange(0, 20'000));
  const Block* next = blocks.data();
  for (const std::span<const Block> part : parts) {
    RC_ASSERT(part.data() == next && !part.empty());
    next += part.size();
  }
  RC_ASSERT(parts.empty() || next == blocks.data() + blocks.size());
}

TEST(CountedRuns, MergesRunsOfManyBlocks) {
  const auto folder = std::filesystem::temp_directory_path() / ("quern-" + RandomName());
  std::map<std::string, uint64_t> expected;
  std::vector<std::pair<const std::string, uint64_t>> merged;
  {
    CountedRuns runs(folder);
    for (const int step : {2, 3, 10'000}) {
      for (int number = 0; number < 10'000; number += step) {
        runs.Add(fmt::format("{:05}", number), step);
        expected[fmt::format("{:05}", number)] += step;
      }
      runs.EndRun();
    }
    runs.EndRun();
    runs.ForEach([&](std::string_view key, uint64_t count) { merged.emplace_back(key, count); });
  }
  EXPECT_TRUE(std::ranges::equal(merged, expected));
  EXPECT_TRUE(std::filesystem::remove(folder));
}

}  // namespace
}  // namespace quern
