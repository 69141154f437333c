#include "shuffle/runs.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <filesystem>

#include "shuffle/distinct_keys.h"
#include "shuffle/ranked_numbers.h"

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

TEST(DistinctKeys, CountsAcrossRunsOfManyChunks) {
  DistinctKeys keys(std::filesystem::temp_directory_path());
  keys.Add({});
  EXPECT_EQ(keys.Count(), 0);
  for (const int step : {2, 3}) {
    std::vector<std::string> run = {""};
    for (int number = 0; number < 12'000; number += step) run.push_back(std::to_string(number));
    keys.Add(run);
  }
  EXPECT_EQ(keys.Count(), 6000 + 4000 - 2000 + 1);
}

TEST(RankedNumbers, FindsEachRankAcrossPlainAndCountedRuns) {
  RankedNumbers numbers(std::filesystem::temp_directory_path());
  numbers.Add(std::vector{-1e300, -0.5, 0.0, 7.25});
  numbers.Add(std::vector{-0.5, 1e-310, 9.0}, std::vector<uint64_t>{2, 3, 5});
  const std::vector expected = {-1e300, -0.5, -0.5, -0.5, 0.0, 1e-310, 7.25, 9.0, 9.0};
  ASSERT_EQ(numbers.size(), expected.size());
  for (size_t i = 0; i < expected.size(); ++i) EXPECT_EQ(numbers.AtRank(i + 1), expected[i]);
}

}  // namespace
}  // namespace quern
