// Results on their way to the last stage. Items are ranks.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mine/job.h"

namespace quern::mining {

// A result of no more than this is in order, the best first.
constexpr uint64_t kMostSorted = 100'000;
// A limit of no more than this keeps the best, in order. A larger one keeps any.
constexpr uint64_t kMostRanked = 1'000'000;

//               first       second
// kItemsets     a cube's fixed and optional items
// kRules        antecedent  consequent
// kCompanions   the item    each companion, followed by its count with the item
struct Finding {
  Indexes first;
  Indexes second;
  uint32_t count = 0;
  // For a rule, the counts of its sides.
  uint32_t first_count = 0;
  uint32_t second_count = 0;

  static constexpr size_t kHeader = 5;

  void AppendTo(Buffer<uint32_t>& out) const;
  static Finding At(const uint32_t* words) {
    const uint32_t* const items = words + kHeader;
    return {{items, words[0]}, {items + words[0], words[1]}, words[2], words[3], words[4]};
  }
  size_t words() const { return kHeader + first.size() + second.size(); }
};

// Calls `use` with each finding of a block, until it returns false.
template <typename Use>
void ForEachFinding(const Block& block, Use use) {
  const auto words = DecodeBlock<Buffer<uint32_t>>(block);
  for (size_t at = 0; at < words.size();) {
    const Finding finding = Finding::At(&words[at]);
    if (!use(finding)) return;
    at += finding.words();
  }
}

// Lists the itemsets of cubes, each with its items in one order.
class CubeExpander {
 public:
  // `places` gives the order. If it is empty, the items are in order of rank.
  CubeExpander(const Goal& goal, Indexes places) : goal_(goal), places_(places) {}

  // Calls `use` with each itemset, the smallest first.
  template <typename Use>
  void ForEach(const Finding& cube, Use use) {
    Arrange(cube);
    const size_t fixed = cube.first.size();
    const size_t optional = cube.second.size();
    const size_t largest = std::min<size_t>(fixed + optional, goal_.max_size);
    for (size_t size = std::max<size_t>(fixed, goal_.min_size); size <= largest; ++size) {
      for (uint32_t chosen = (1U << (size - fixed)) - 1; chosen < 1U << optional;) {
        uint32_t* out = items_.data();
        for (const Member member : members_) {
          *out = member.item;
          out += (member.bit & ~chosen) == 0;
        }
        use(Indexes(items_.data(), size));
        if (chosen == 0) break;
        // The next larger number with as many bits.
        const uint32_t carried = chosen + (chosen & -chosen);
        chosen = carried | (chosen ^ carried) >> (std::countr_zero(chosen) + 2);
      }
    }
  }

 private:
  struct Member {
    uint32_t place;
    uint32_t item;
    uint32_t bit;  // 0 for a fixed item.
  };

  void Arrange(const Finding& cube);

  const Goal goal_;
  const Indexes places_;
  Buffer<Member> members_;
  Buffer<uint32_t> items_;
};

// Keeps the best findings: rules by lift, and all else by count. Ties go to the shorter.
class Ranking {
 public:
  Ranking(const Job& job, const Catalog& catalog, uint64_t most);

  void Add(const Finding& finding);
  // Itemsets with a lower count would not be kept.
  uint32_t least_count() const;
  // Calls `use` with each, the best first. None is a cube.
  void Drain(const std::function<void(const Finding&)>& use);

 private:
  struct Entry {
    double score;
    uint64_t start;
  };

  void AddOne(Finding finding);
  bool Precedes(const Entry& a, const Entry& b) const;
  void Prune();

  const Target target_;
  const Catalog& catalog_;
  const uint64_t most_;
  CubeExpander expander_;
  std::vector<Entry> entries_;
  Buffer<uint32_t> words_;
  double floor_ = 0;
  uint64_t ties_ = 0;  // Dropped since the floor last rose.
};

// Writes one task's findings as blocks, whose `rows` are the results in them.
class FindingWriter final : public CubeSink {
 public:
  // With `last` set they are the step's results, which may be only counted, or limited. Otherwise
  // they are itemsets to derive those from.
  FindingWriter(Job& job, const TaskInput& task, BlockSink& out, bool last);

  bool only_counts() const { return only_counts_; }
  void AddCounted(uint64_t results) { rows_ += results; }

  void Add(const Finding& finding, uint64_t results = 1);
  uint32_t Take(const Cube& cube, uint64_t itemsets) override;
  void Finish();

 private:
  void Append(const Finding& finding, uint64_t results);
  void Flush();

  const Job& job_;
  BlockSink& out_;
  const bool last_;
  const bool only_counts_;
  const uint64_t limit_;
  const uint64_t most_;
  RunningTotal& in_worker_;
  std::optional<Ranking> ranking_;
  Buffer<uint32_t> words_;
  uint64_t rows_ = 0;
  uint64_t total_ = 0;
};

// The results in a task's blocks of findings. Throws the job's refusal if they are too many.
uint64_t CheckedTotal(const Job& job, const TaskInput& task, bool last);

}  // namespace quern::mining
