// Both methods, through all the stages, against a count of every subset. Tiny tasks make the stages
// shard their baskets and take several passes.
#include <gtest/gtest.h>

#include <bit>
#include <random>
#include <set>

#include "base/error.h"
#include "base/json.h"
#include "mine/extension.h"

namespace quern {
namespace {

// A set is a bit for each item. Results are compared as "first>second=count".
constexpr uint32_t kItems = 7;
constexpr uint32_t kSets = 1 << kItems;

Value ItemsOf(uint32_t set) {
  Value::Array items;
  for (uint32_t item = 0; item < kItems; ++item) {
    if ((set >> item & 1) != 0) items.push_back(Value::Number(item));
  }
  return Value::MakeArray(std::move(items));
}

std::string Line(const Value& first, const Value& second, double count, double lift = 0) {
  return fmt::format("{}>{}={} {:.9f}", ToJson(first), ToJson(second), count, lift);
}

class StagesTest : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    AddMining(extensions_);
    std::mt19937 random(GetParam());
    for (size_t left = 5 + random() % 40; left > 0; --left) {
      const uint32_t half = random();
      const uint32_t quarter = half & random();
      const uint32_t basket = (random() | quarter) % kSets;
      baskets_.push_back(ItemsOf(basket));
      for (uint32_t set = 0; set < kSets && basket != 0; ++set)
        counts_[set] += (set & ~basket) == 0;
    }
    min_count_ = 1 + random() % 4;
    max_size_ = 1 + GetParam() % 7;
  }

  std::vector<std::string> Mine(std::string_view options, uint64_t page_rows) {
    const Value argument = Value::MakeObject(
        {{"baskets", Value::MakeArray(baskets_)},
         {"options", ParseJson(fmt::format(R"({{{}, "minCount": {}, "maxSize": {}}})", options,
                                           min_count_, max_size_))}});
    const Value found = extensions_.functions.at("fpgrowth")({.page_rows = page_rows}, argument);
    std::vector<std::string> lines;
    for (const Value& element : found.items()) {
      const Value result = element.Parsed();
      const double count = result.Member("count").number();
      lines.push_back(result.Member("items").nullish()
                          ? Line(result.Member("antecedent"), result.Member("consequent"), count,
                                 result.Member("lift").number())
                          : Line(result.Member("items"), {}, count));
    }
    return lines;
  }

  void ExpectEveryWay(std::string_view target, const std::multiset<std::string>& expected) {
    const std::vector<std::string> usual = Mine(target, 0);
    EXPECT_EQ(std::multiset(usual.begin(), usual.end()), expected) << target;
    for (const char* method : {"fpgrowth", "combinations", "auto"}) {
      EXPECT_EQ(Mine(fmt::format(R"({}, "method": "{}")", target, method), 2), usual) << method;
    }
    const size_t few = std::min<size_t>(usual.size(), 5);
    EXPECT_EQ(Mine(fmt::format(R"({}, "limit": 5)", target), 2),
              std::vector(usual.begin(), usual.begin() + few));
  }

  bool Wanted(uint32_t set) const {
    return counts_[set] >= min_count_ && std::popcount(set) <= max_size_;
  }

  Extensions extensions_;
  Value::Array baskets_;
  std::array<uint32_t, kSets> counts_ = {};
  uint32_t min_count_ = 0;
  int max_size_ = 0;
};

TEST_P(StagesTest, FindItemsets) {
  for (const std::string_view target : {"frequent", "closed", "maximal"}) {
    std::multiset<std::string> expected;
    for (uint32_t set = 1; set < kSets; ++set) {
      uint32_t best_larger = 0;
      for (uint32_t bit = 1; bit < kSets; bit *= 2) {
        if ((set & bit) == 0) best_larger = std::max(best_larger, counts_[set | bit]);
      }
      if (target == "closed" && best_larger == counts_[set]) continue;
      if (target == "maximal" && best_larger >= min_count_) continue;
      if (Wanted(set)) expected.insert(Line(ItemsOf(set), {}, counts_[set]));
    }
    ExpectEveryWay(fmt::format(R"("target": "{}")", target), expected);
  }
}

TEST_P(StagesTest, FindRules) {
  const int max_consequent = 1 + GetParam() % 4;
  std::multiset<std::string> expected;
  for (uint32_t set = 1; set < kSets; ++set) {
    for (uint32_t first = (set - 1) & set; first != 0 && Wanted(set); first = (first - 1) & set) {
      const uint32_t second = set & ~first;
      if (std::popcount(second) > max_consequent || counts_[set] * 10 < counts_[first] * 7)
        continue;
      expected.insert(Line(ItemsOf(first), ItemsOf(second), counts_[set],
                           1.0 * counts_[set] * counts_[0] / (counts_[first] * counts_[second])));
    }
  }
  ExpectEveryWay(fmt::format(R"("target": "rules", "minConfidence": 0.7, "maxConsequent": {})",
                             max_consequent),
                 expected);
}

TEST_P(StagesTest, FindCompanions) {
  const Value argument = Value::MakeObject({{"baskets", Value::MakeArray(baskets_)},
                                            {"options", ParseJson(R"({"target": "together"})")}});
  const Value found = extensions_.functions.at("fpgrowth")({.page_rows = 2}, argument);
  std::array<std::array<uint32_t, kItems>, kItems> listed = {};
  for (const Value& element : found.items()) {
    const Value result = element.Parsed();
    const Value others = result.Member("others");
    for (const Value& other : others.items()) {
      listed.at(result.Member("item").number()).at(other.Member("item").number()) =
          other.Member("count").number();
    }
  }
  for (uint32_t a = 0; a < kItems; ++a) {
    for (uint32_t b = 0; b < kItems; ++b)
      EXPECT_EQ(listed[a][b], a == b ? 0 : counts_[1 << a | 1 << b]);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, StagesTest, testing::Range(0, 24));

}  // namespace
}  // namespace quern
