// What a mining step is asked for, as script/runtime/mining.ts has checked it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/value.h"
#include "mine/search/search.h"

namespace quern::mining {

enum class Target : uint8_t { kItemsets, kRules, kCompanions };
enum class Method : uint8_t { kAuto, kFpGrowth, kCombinations };
enum class Input : uint8_t {
  kArrays,
  kOrderLines,
  kItems,  // From input/basket_lines.h.
};
enum class Product : uint8_t { kList, kCount, kModel, kEvaluation };

struct Options {
  Target target = Target::kItemsets;
  Family family = Family::kFrequent;
  Method method = Method::kAuto;
  Input input = Input::kArrays;
  Product product = Product::kList;
  std::optional<uint32_t> min_count;
  std::optional<double> min_support;
  std::optional<double> min_confidence;
  uint32_t min_size = 1;
  uint32_t max_size = kAnySize;
  uint32_t max_consequent = 1;
  uint32_t top = 10;
  std::optional<uint64_t> limit;
  double holdout = 0;
  bool named = false;
  bool timed = false;
  bool from_command = false;
  // A list of more results than this is refused, unless it has a limit.
  uint64_t most_results = 1'000'000'000;

  static Options Read(const Value& options);

  bool recommends() const { return product == Product::kModel || product == Product::kEvaluation; }
  // Whether the results are worked out from all frequent itemsets, in stages after the mining.
  bool derived() const {
    return target == Target::kRules ||
           (method == Method::kCombinations && family != Family::kFrequent);
  }
  // Whether an item's rarer companions matter: as results, or as proof that a set is implied.
  bool needs_whole_baskets() const {
    return family != Family::kFrequent || target == Target::kCompanions;
  }
  double Confidence() const;
  // What the user writes for an option: "--min-count" or "minCount", for "min-count".
  std::string Spell(std::string_view flag) const;
};

// Whether part / whole >= fraction. The quotient is rounded as the fraction's decimal was when it
// was read, so that 7 of 25 reaches 0.28, although 0.28 * 25 exceeds 7.
inline bool Reaches(uint64_t part, uint64_t whole, double fraction) {
  return static_cast<double>(part) / static_cast<double>(whole) >= fraction;
}

}  // namespace quern::mining
