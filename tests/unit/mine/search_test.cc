// The search and the recommender against their definitions, on seeded random baskets.
#include <gtest/gtest.h>

#include <bitset>
#include <map>
#include <numeric>
#include <random>

#include "mine/model/model.h"
#include "mine/results/findings.h"
#include "mine/search/miner.h"

namespace quern::mining {
namespace {

using Items = std::vector<uint32_t>;
using Counted = std::map<Items, uint32_t>;
using Holders = std::bitset<768>;

// The first few items are in nearly every basket. Some baskets repeat the one before.
struct Shop {
  uint32_t items;
  uint32_t baskets;
  uint32_t common;
  double density;
  uint32_t min_count;

  std::vector<Items> Draw(std::mt19937& random) const {
    const auto chance = [&](double share) { return random() < share * UINT32_MAX; };
    std::vector<Items> drawn(baskets);
    for (uint32_t basket = 0; basket < baskets; ++basket) {
      for (uint32_t item = 0; item < items; ++item) {
        if (chance(item < common ? 0.97 : density)) drawn[basket].push_back(item);
      }
      if (basket > 0 && chance(0.15)) drawn[basket] = drawn[basket - 1];
    }
    return drawn;
  }
};

// Tries every item with every frequent set.
struct BruteForce {
  void Extend(Items& set, const Holders& holders) {
    const auto count = static_cast<uint32_t>(holders.count());
    bool closed = true;
    bool maximal = true;
    for (uint32_t item = 0; item < columns.size(); ++item) {
      const Holders both = holders & columns[item];
      const size_t together = both.count();
      if (together < min_count || std::ranges::binary_search(set, item)) continue;
      closed &= together < count;
      maximal = false;
      if (!set.empty() && item < set.back()) continue;
      set.push_back(item);
      Extend(set, both);
      set.pop_back();
    }
    if (set.empty()) return;
    found[Family::kFrequent][set] = count;
    if (closed) found[Family::kClosed][set] = count;
    if (maximal) found[Family::kMaximal][set] = count;
  }

  std::vector<Holders> columns;
  uint32_t min_count;
  std::map<Family, Counted> found;
};

struct Lister : CubeSink {
  explicit Lister(const Goal& goal) : expander(goal, {}) {}

  uint32_t Take(const Cube& cube, uint64_t itemsets) override {
    const size_t before = found.size();
    expander.ForEach({cube.fixed, cube.optional},
                     [&](Indexes items) { found[Items(items.begin(), items.end())] = cube.count; });
    EXPECT_EQ(found.size() - before, itemsets) << "a set was reported twice";
    return 0;
  }

  CubeExpander expander;
  Counted found;
};

void CheckAgainstBruteForce(const std::vector<Items>& baskets, uint32_t items, uint32_t min_count) {
  BruteForce expected = {std::vector<Holders>(items), min_count};
  RowMerger rows;
  Items counts(items);
  for (size_t basket = 0; basket < baskets.size(); ++basket) {
    rows.Add(baskets[basket], 1);
    for (const uint32_t item : baskets[basket]) {
      expected.columns[item].set(basket);
      ++counts[item];
    }
  }
  Items empty;
  expected.Extend(empty, ~Holders());

  Miner miner(rows.rows(), counts, {0, items});
  for (const Family family : {Family::kFrequent, Family::kClosed, Family::kMaximal}) {
    for (const Goal goal : {Goal{family, min_count}, Goal{family, min_count, 2, 3}}) {
      SCOPED_TRACE(testing::Message() << "family " << int(family) << " to size " << goal.max_size);
      Counted wanted = expected.found[family];
      std::erase_if(wanted, [&](const auto& set) {
        return set.first.size() < goal.min_size || set.first.size() > goal.max_size;
      });
      Lister lister(goal);
      Search listing(goal, items, &lister, UINT64_MAX);
      Search counting(goal, items, nullptr, UINT64_MAX);
      for (uint32_t item = 0; item < items; ++item) {
        miner.Mine(item, listing);
        miner.Mine(item, counting);
      }
      ASSERT_TRUE(lister.found == wanted) << lister.found.size() << " for " << wanted.size();
      ASSERT_EQ(counting.found(), wanted.size());
    }
  }
}

TEST(MinerTest, AgreesWithBruteForceOnSmallBaskets) {
  std::mt19937 random(1);
  for (int round = 0; round < 150; ++round) {
    const auto below = [&](uint32_t end) { return static_cast<uint32_t>(random() % end); };
    const Shop shop = {1 + below(8), 1 + below(30), below(3), below(10) / 10.0, 1 + below(4)};
    SCOPED_TRACE(round);
    CheckAgainstBruteForce(shop.Draw(random), shop.items, shop.min_count);
  }
}

// The rarest item is in nearly every basket, so that its projection is as large as the whole.
TEST(MinerTest, AgreesWithBruteForceInEveryLayout) {
  std::mt19937 random(2);
  for (const Shop shop : {Shop{18, 300, 2, 0.5, 60},     // Words.
                          Shop{70, 40, 1, 0.08, 2},      // Columns of one word,
                          Shop{70, 120, 1, 0.14, 6},     // two,
                          Shop{70, 240, 1, 0.14, 10},    // four,
                          Shop{70, 480, 1, 0.14, 17},    // and eight.
                          Shop{90, 760, 2, 0.02, 4}}) {  // Lists.
    SCOPED_TRACE(shop.baskets);
    std::vector<Items> baskets = shop.Draw(random);
    for (size_t basket = 3; basket < baskets.size(); ++basket)
      baskets[basket].push_back(shop.items);
    CheckAgainstBruteForce(baskets, shop.items + 1, shop.min_count);
  }
}

// The rarest of the common items has a few candidates, and more excluded items than fit in a word.
TEST(MinerTest, AgreesWithBruteForceWhenExcludedItemsOverflow) {
  std::mt19937 random(4);
  for (const Shop shop : {Shop{110, 200, 4, 0.1, 8}, Shop{80, 400, 3, 0.12, 14}}) {
    CheckAgainstBruteForce(shop.Draw(random), shop.items, shop.min_count);
  }
}

// Each basket lacks one item, so all 2^100 sets are closed. Only the whole set is maximal.
TEST(MinerTest, FindsALongMaximalSetWithoutItsSubsets) {
  constexpr uint32_t kItems = 100;
  Items all(kItems);
  std::iota(all.begin(), all.end(), 0);
  BasketRows rows;
  rows.Add(all, 10);
  for (uint32_t lacking = 0; lacking < kItems; ++lacking) {
    Items others = all;
    std::erase(others, lacking);
    rows.Add(others, 10);
  }
  Miner miner(rows, Items(kItems, 10 * kItems), {0, kItems});
  const Goal goal = {Family::kMaximal, 10};
  Lister lister(goal);
  Search search(goal, kItems, &lister, UINT64_MAX);
  for (const uint32_t item : all) miner.Mine(item, search);
  EXPECT_EQ(lister.found, (Counted{{all, 10}}));
}

TEST(RuleTrieTest, AgreesWithAScanOfTheRules) {
  constexpr uint32_t kItems = 12;
  std::mt19937 random(3);
  const auto items_of = [](uint32_t bits) {
    Items items;
    for (uint32_t item = 0; item < kItems; ++item) {
      if ((bits >> item & 1) != 0) items.push_back(item);
    }
    return items;
  };
  // By antecedent and consequent. Every antecedent has a count of 50.
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> counts;
  while (counts.size() < 300) {
    uint32_t rare = 0xFFF;
    for (int draw = 0; draw < 3; ++draw) rare &= random();
    const uint32_t antecedent = 1U << random() % kItems | rare;
    counts[{antecedent, random() % (kItems - 2)}] = 1 + random() % 50;
  }
  RuleList rules;
  for (const auto& [rule, count] : counts) rules.Add(items_of(rule.first), rule.second, count, 50);
  const RuleTrie trie(rules, kItems);

  for (int round = 0; round < 200; ++round) {
    const uint32_t basket = random() & 0xFFF;
    Items best(kItems);
    for (const auto& [rule, count] : counts) {
      if ((rule.first & ~basket) == 0) best[rule.second] = std::max(best[rule.second], count);
    }
    Items wanted = items_of(~basket);
    std::ranges::stable_sort(wanted, std::greater(), [&](uint32_t item) { return best[item]; });
    const size_t top = 1 + random() % 8;
    wanted.resize(std::min(wanted.size(), top));
    Items ranked;
    for (const RuleTrie::Pick& pick : trie.Rank(items_of(basket), top)) {
      ranked.push_back(pick.item);
      uint32_t reason = 0;
      for (const uint32_t item : trie.Antecedent(pick)) reason |= 1U << item;
      EXPECT_EQ(reason & ~basket, 0U);
      EXPECT_EQ(reason == 0 ? 0 : counts.at({reason, pick.item}), best[pick.item]);
    }
    EXPECT_EQ(ranked, wanted);
  }
}

}  // namespace
}  // namespace quern::mining
