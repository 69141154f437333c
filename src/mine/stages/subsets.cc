// Results that compare an itemset with its subsets: rules, and for the method combinations, closed
// and maximal sets. A task owns the itemsets whose rarest item is in its range. It holds their
// counts in a table, and is also sent every itemset that has one of them as a near subset.
#include <bit>

#include "mine/results/findings.h"
#include "mine/stages/row_blocks.h"
#include "mine/stages/stages.h"

namespace quern::mining {
namespace {

// An itemset's key is the sum of 128 random bits for each item, so a subset's is a subtraction
// away. Two of a billion itemsets share a key with a chance of about 1 in 10^20.
using Key = __uint128_t;

uint64_t Scramble(uint64_t bits) {
  for (const uint64_t factor :
       {0x9E37'79B9'7F4A'7C15, 0xD6E8'FEB8'6659'FD93, 0xC2B2'AE3D'27D4'EB4F}) {
    bits *= factor;
    bits ^= bits >> 32;
  }
  return bits;
}

Key KeyOf(uint32_t item) {
  return Key{Scramble(2 * uint64_t{item} + 1)} << 64 | Scramble(2 * uint64_t{item} + 2);
}

Key KeyOf(Indexes items) {
  Key key = 0;
  for (const uint32_t item : items) key += KeyOf(item);
  return key;
}

class CountTable {
 public:
  struct Slot {
    uint64_t low = 0;
    uint64_t high = 0;
    uint32_t count = 0;  // 0 if the slot is free.
    bool implied = false;
  };

  explicit CountTable(uint64_t size) : slots_(std::bit_ceil(size + size / 2 + 2)) {}

  // The key's slot, or the free one where it belongs.
  Slot& operator[](Key key) {
    const auto low = static_cast<uint64_t>(key);
    const auto high = static_cast<uint64_t>(key >> 64);
    for (size_t at = high;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.count == 0 || (slot.low == low && slot.high == high)) return slot;
    }
  }
  void Add(Key key, uint32_t count) {
    (*this)[key] = {static_cast<uint64_t>(key), static_cast<uint64_t>(key >> 64), count};
  }

 private:
  std::vector<Slot> slots_;
};

// The owned itemsets whose key falls in one of the passes that memory calls for.
struct Share {
  static uint64_t PassOf(Key key, uint64_t passes) { return static_cast<uint64_t>(key) % passes; }
  bool has(Key key) const { return passes == 1 || PassOf(key, passes) == pass; }

  ItemRange range;
  uint64_t pass;
  uint64_t passes;
  CountTable counts;
};

class RuleMaker {
 public:
  RuleMaker(const Options& options, const Catalog& catalog, Share& share, CountTable& consequents,
            FindingWriter& writer)
      : options_(options),
        confidence_(options.Confidence()),
        catalog_(catalog),
        share_(share),
        consequents_(consequents),
        writer_(writer) {}

  // Makes the itemset's rules whose antecedent is in the share. If the antecedent's rarest item is
  // items[last], the consequent has all those after it.
  void Add(Indexes items, uint32_t count) {
    if (items.size() < std::max(options_.min_size, 2U)) return;
    items_ = items;
    count_ = count;
    whole_ = KeyOf(items);
    consequent_.clear();
    Key key = whole_;
    for (size_t last = items.size(); last-- > 0 && consequent_.size() <= options_.max_consequent;) {
      if (share_.range.contains(items[last])) Extend(key, last);
      consequent_.push_back(items[last]);
      key -= KeyOf(items[last]);
    }
  }

 private:
  // Moving more items to the consequent can only lower the confidence.
  void Extend(Key antecedent, size_t below) {
    if (!consequent_.empty() && share_.has(antecedent)) {
      const uint32_t count = share_.counts[antecedent].count;
      if (!Reaches(count_, count, confidence_)) return;
      Write(antecedent, count);
    }
    if (consequent_.size() == options_.max_consequent) return;
    for (size_t moved = 0; moved < below; ++moved) {
      consequent_.push_back(items_[moved]);
      Extend(antecedent - KeyOf(items_[moved]), moved);
      consequent_.pop_back();
    }
  }

  void Write(Key key, uint32_t antecedent_count) {
    if (writer_.only_counts()) return writer_.AddCounted(1);
    antecedent_.clear();
    for (const uint32_t item : items_) {
      if (std::ranges::count(consequent_, item) == 0) antecedent_.push_back(item);
    }
    const uint32_t consequent_count = consequent_.size() == 1 ? catalog_.counts[consequent_[0]]
                                                              : consequents_[whole_ - key].count;
    writer_.Add({antecedent_, consequent_, count_, antecedent_count, consequent_count});
  }

  const Options& options_;
  const double confidence_;
  const Catalog& catalog_;
  Share& share_;
  CountTable& consequents_;
  FindingWriter& writer_;
  Indexes items_;
  uint32_t count_ = 0;
  Key whole_ = 0;
  Buffer<uint32_t> antecedent_;
  Buffer<uint32_t> consequent_;
};

void KeepUnimplied(const Options& options, const Blocks& blocks, Share& share,
                   FindingWriter& writer) {
  RowBlock::ForEach(blocks, [&](Indexes items, uint32_t count) {
    const Key whole = KeyOf(items);
    for (const uint32_t item : items) {
      CountTable::Slot& subset = share.counts[whole - KeyOf(item)];
      subset.implied |= subset.count == count || options.family == Family::kMaximal;
    }
  });
  RowBlock::ForEach(blocks, [&](Indexes items, uint32_t count) {
    if (items.size() < options.min_size || items.size() > options.max_size) return;
    const CountTable::Slot& slot = share.counts[KeyOf(items)];
    if (slot.count != 0 && !slot.implied) writer.Add({items, {}, count});
  });
}

// Every task gets the itemsets that can be a consequent of several items.
CountTable Consequents(const Blocks& shared) {
  uint64_t size = 0;
  for (const Block* block : shared) size += block->rows;
  CountTable table(size);
  RowBlock::ForEach(shared, [&](Indexes items, uint32_t count) { table.Add(KeyOf(items), count); });
  return table;
}

}  // namespace

void PlanSubsets(Job& job, const TaskInput& task, BlockSink& out) {
  job.Carry(task, out);
  CheckedTotal(job, task, /*last=*/false);
  uint64_t itemsets = 0;
  for (const Block* block : BlocksOf(task, Tag::kFindings)) {
    Forward(out, *block, itemsets / (job.task_words() / 32));
    itemsets += block->rows;
  }
}

void SpreadItemsets(Job& job, const TaskInput& task, BlockSink& out) {
  job.shared_miner.reset();
  const Catalog& catalog = job.Carry(task, out);
  const size_t removable = job.options.target == Target::kRules ? job.options.max_consequent : 1;
  const Buffer<uint32_t> owners = catalog.Owners();
  std::vector<RowBlock> blocks(catalog.ranges.size());
  RowBlock consequents;
  CubeExpander expander(job.MinedGoal(1), {});
  for (const Block* block : BlocksOf(task, Tag::kFindings)) {
    ForEachFinding(*block, [&](const Finding& cube) {
      expander.ForEach(cube, [&](Indexes items) {
        const Indexes rarest = items.last(std::min(items.size(), removable + 1));
        for (size_t i = 0; i < rarest.size(); ++i) {
          const uint32_t owner = owners[rarest[i]];
          if (i == 0 || owner != owners[rarest[i - 1]]) blocks[owner].Add(items, cube.count);
        }
        if (items.size() > 1 && items.size() <= removable) consequents.Add(items, cube.count);
      });
      return true;
    });
  }
  consequents.Put(out, kEveryTask);
  for (uint32_t owner = 0; owner < blocks.size(); ++owner) blocks[owner].Put(out, owner);
}

void DeriveFromSubsets(Job& job, const TaskInput& task, BlockSink& out) {
  const Catalog& catalog = job.Carry(task, out);
  Blocks own;
  Blocks shared;
  for (const Block* block : BlocksOf(task, Tag::kRows)) {
    (block->route == Block::Route::kAll ? shared : own).push_back(block);
  }
  if (own.empty()) return;
  CountTable consequents = Consequents(shared);

  const ItemRange range = catalog.ranges[task.index];
  uint64_t owned = 0;
  RowBlock::ForEach(own, [&](Indexes items, uint32_t) { owned += range.contains(items.back()); });
  const uint64_t passes = owned / (job.task_words() / 8) + 1;
  std::vector<uint64_t> sizes = {owned};
  if (passes > 1) {
    sizes.assign(passes, 0);
    RowBlock::ForEach(own, [&](Indexes items, uint32_t) {
      if (range.contains(items.back())) ++sizes[Share::PassOf(KeyOf(items), passes)];
    });
  }

  FindingWriter writer(job, task, out, /*last=*/true);
  for (uint64_t pass = 0; pass < passes; ++pass) {
    Share share = {range, pass, passes, CountTable(sizes[pass])};
    RowBlock::ForEach(own, [&](Indexes items, uint32_t count) {
      if (!range.contains(items.back())) return;
      const Key key = KeyOf(items);
      if (share.has(key)) share.counts.Add(key, count);
    });
    if (job.options.target == Target::kRules) {
      RuleMaker rules(job.options, catalog, share, consequents, writer);
      RowBlock::ForEach(own, std::bind_front(&RuleMaker::Add, &rules));
    } else {
      KeepUnimplied(job.options, own, share, writer);
    }
  }
  writer.Finish();
}

}  // namespace quern::mining
