#include <algorithm>

#include "mine/model/model.h"

namespace quern::mining {
namespace {

constexpr uint32_t kRuleHeader = 4;

// Orders by confidence, exactly, then by count and by popularity.
bool Better(const RuleTrie::Pick& a, const RuleTrie::Pick& b) {
  const uint64_t left = uint64_t{a.count} * b.antecedent_count;
  const uint64_t right = uint64_t{b.count} * a.antecedent_count;
  if (left != right) return left > right;
  return a.count != b.count ? a.count > b.count : a.item < b.item;
}

double Confidence(uint32_t count, uint32_t antecedent_count) {
  return static_cast<double>(count) / antecedent_count;
}

}  // namespace

void RuleList::Add(Indexes antecedent, uint32_t consequent, uint32_t count,
                   uint32_t antecedent_count) {
  words_.insert(words_.end(),
                {static_cast<uint32_t>(antecedent.size()), count, antecedent_count, consequent});
  const auto first = words_.insert(words_.end(), antecedent.begin(), antecedent.end());
  std::sort(first, words_.end());
}

// Nodes are made breadth first. Each takes over its share of `order`, and sorts it by the next
// item.
RuleTrie::RuleTrie(const RuleList& rules, uint32_t item_count) : item_count_(item_count) {
  struct Entry {
    uint64_t key;
    const uint32_t* rule;
  };
  std::vector<Entry> order;
  for (size_t at = 0; at < rules.words_.size(); at += kRuleHeader + rules.words_[at]) {
    order.push_back({0, &rules.words_[at]});
  }
  struct Share {
    std::span<Entry> entries;
    uint32_t depth;
  };
  std::vector<Share> shares = {{order, 0}};
  nodes_.emplace_back();
  for (uint32_t node = 0; node < nodes_.size(); ++node) {
    auto [entries, depth] = shares[node];
    for (auto& [key, rule] : entries) {
      // The rules that end here come first, by falling count.
      key = rule[0] == depth ? uint64_t{~rule[1]} << 31 | rule[3]
                             : uint64_t{1} << 63 | rule[kRuleHeader + depth];
    }
    std::ranges::sort(entries, {}, &Entry::key);
    nodes_[node].first_rule = consequents_.size();
    for (; !entries.empty() && entries[0].rule[0] == depth; entries = entries.subspan(1)) {
      consequents_.push_back({entries[0].rule[3], entries[0].rule[1]});
      nodes_[node].count = entries[0].rule[2];
      ++nodes_[node].rules;
    }
    nodes_[node].first_child = nodes_.size();
    while (!entries.empty()) {
      const size_t size =
          std::ranges::upper_bound(entries, entries[0].key, {}, &Entry::key) - entries.begin();
      nodes_.push_back({static_cast<uint32_t>(entries[0].key), node});
      shares.push_back({entries.first(size), depth + 1});
      entries = entries.subspan(size);
      ++nodes_[node].children;
    }
  }
  for (size_t index = nodes_.size(); index-- > 1;) {
    Node& node = nodes_[index];
    if (node.rules > 0) {
      node.best = std::max(node.best, Confidence(consequents_[node.first_rule].count, node.count));
    }
    nodes_[node.parent].best = std::max(nodes_[node.parent].best, node.best);
  }
}

struct RuleTrie::Walk {
  // Returns false if the pick, and so any worse one, is of no use.
  bool Offer(const Pick& pick) {
    if (picks.size() == top && !Better(pick, picks.back())) return false;
    const auto same = std::ranges::find(picks, pick.item, &Pick::item);
    if (same != picks.end() && !Better(pick, *same)) return true;
    if (same != picks.end()) {
      picks.erase(same);
    } else if (picks.size() == top) {
      picks.pop_back();
    }
    picks.insert(std::ranges::upper_bound(picks, pick, Better), pick);
    if (picks.size() == top) least = Confidence(picks.back().count, picks.back().antecedent_count);
    return true;
  }

  size_t top;
  std::vector<bool> held;
  std::vector<Pick> picks;
  double least = 0;
};

// `rest` is the basket's items after the node's.
void RuleTrie::Visit(uint32_t index, Indexes rest, Walk& walk) const {
  const Node& node = nodes_[index];
  for (const Consequent rule : std::span(consequents_).subspan(node.first_rule, node.rules)) {
    if (!walk.held[rule.item] && !walk.Offer({rule.item, rule.count, node.count, index})) break;
  }
  auto child = nodes_.begin() + node.first_child;
  const auto end = child + node.children;
  for (auto item = rest.begin(); child != end && item != rest.end();) {
    if (child->item < *item) {
      child = std::ranges::lower_bound(child, end, *item, {}, &Node::item);
    } else if (!walk.held[child->item]) {
      item = std::lower_bound(item, rest.end(), child->item);
    } else {
      item = std::upper_bound(item, rest.end(), child->item);
      if (child->best >= walk.least) Visit(child - nodes_.begin(), {item, rest.end()}, walk);
      ++child;
    }
  }
}

std::vector<RuleTrie::Pick> RuleTrie::Rank(Indexes basket, size_t top) const {
  if (top == 0) return {};
  std::vector<uint32_t> items(basket.begin(), basket.end());
  std::ranges::sort(items);
  Walk walk = {top, std::vector<bool>(item_count_)};
  for (const uint32_t item : items) walk.held[item] = true;
  Visit(0, items, walk);
  for (const Pick& pick : walk.picks) walk.held[pick.item] = true;
  for (uint32_t item = 0; item < item_count_ && walk.picks.size() < top; ++item) {
    if (!walk.held[item]) walk.picks.push_back({item});
  }
  return std::move(walk.picks);
}

std::vector<uint32_t> RuleTrie::Antecedent(const Pick& pick) const {
  std::vector<uint32_t> items;
  for (uint32_t node = pick.node; node != 0; node = nodes_[node].parent) {
    items.insert(items.begin(), nodes_[node].item);
  }
  return items;
}

}  // namespace quern::mining
