// Rules with one consequent, arranged to rank items for a basket. docs/mining.md has the file's
// format. Items are numbered from the most popular.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/value.h"
#include "store/interner.h"

namespace quern::mining {

constexpr std::string_view kModelFormat = "quern-model";
constexpr int kModelVersion = 1;
constexpr uint32_t kMostRecommendations = 1000;

// Rules laid end to end: the size of the antecedent, the rule's count, the antecedent's count, the
// consequent, and then the antecedent's items.
class RuleList {
 public:
  void Add(Indexes antecedent, uint32_t consequent, uint32_t count, uint32_t antecedent_count);

 private:
  friend class RuleTrie;

  Buffer<uint32_t> words_;
};

// Any thread may use it.
class RuleTrie {
 public:
  // `item_count` bounds the items of the rules.
  RuleTrie(const RuleList& rules, uint32_t item_count);

  struct Pick {
    uint32_t item = 0;
    // These are 0 for an item that is only popular.
    uint32_t count = 0;
    uint32_t antecedent_count = 0;
    uint32_t node = 0;
  };
  // Up to `top` items that the basket lacks: those of the rules that it meets, each by its most
  // confident rule, and then the most popular.
  std::vector<Pick> Rank(Indexes basket, size_t top) const;
  std::vector<uint32_t> Antecedent(const Pick& pick) const;

 private:
  // An antecedent, which is its parent's with one more item. Siblings lie together, by item.
  struct Node {
    uint32_t item = 0;
    uint32_t parent = 0;
    uint32_t count = 0;
    uint32_t first_child = 0;
    uint32_t children = 0;
    uint32_t first_rule = 0;
    uint32_t rules = 0;
    double best = 0;  // The highest confidence here or below.
  };
  struct Consequent {
    uint32_t item;
    uint32_t count;
  };
  struct Walk;

  void Visit(uint32_t index, Indexes rest, Walk& walk) const;

  uint32_t item_count_;
  std::vector<Node> nodes_;
  std::vector<Consequent> consequents_;  // Of each node, the most confident first.
};

// A model that `quern mine --save` wrote. Any thread may use it.
class Model {
 public:
  // Throws kCorrupt for a file that is not a whole model of a known version.
  static Model Load(const std::string& path);

  // An array of {item, name, reason, because, count, confidence, lift}. The basket has ids or
  // names, and those that the model does not know are ignored.
  Value Recommend(std::span<const std::string> basket, size_t top) const;
  bool Knows(std::string_view item) const;

 private:
  Model() = default;

  uint64_t baskets_ = 0;
  Value items_;
  Value names_;
  Buffer<uint32_t> counts_;
  Interner texts_;
  Buffer<uint32_t> numbers_;  // For each of `texts_`.
  std::optional<RuleTrie> rules_;
};

}  // namespace quern::mining
