// The method fpgrowth: each task mines the itemsets whose rarest item is in its range, from the
// baskets that hold such an item. So every count is complete in one task, and nothing is summed.
#include "mine/results/findings.h"
#include "mine/stages/row_blocks.h"
#include "mine/stages/stages.h"

namespace quern::mining {
namespace {

// The items for which a task has all the baskets.
ItemRange OwnedItems(const TaskInput& task, const Catalog& catalog) {
  return catalog.sharded ? catalog.ranges[task.index] : ItemRange{0, catalog.frequent};
}

// An item that is in millions of baskets has a task to itself. Those baskets have few different
// starts, but their ends, the rarer items, keep them from merging. An end matters only as proof
// against the subsets of its start, and this drops what can add nothing to that proof.
void AddTrimmed(const Blocks& blocks, uint32_t item, const Goal& goal, RowMerger& rows) {
  RowMerger starts;  // In place of a weight, each has what is known of its ends.
  Buffer<uint32_t> kept;
  RowBlock::ForEach(blocks, [&](Indexes items, uint32_t weight) {
    const Indexes start(items.begin(), std::ranges::upper_bound(items, item));
    uint32_t& known = starts.weight(starts.Add(start, 0));
    if (goal.family == Family::kMaximal) {
      // Once the start is frequent with the next item, no subset of it is maximal.
      rows.Add(known < goal.min_count ? items : start, weight);
      if (start.size() < items.size() && items[start.size()] == item + 1) known += weight;
    } else if (known == 0) {
      known = rows.Add(items, weight) + 1;
    } else {
      // An item that the first such row lacks is not in all the baskets of any of those subsets.
      kept.clear();
      std::ranges::set_intersection(items, rows.rows().items(known - 1), std::back_inserter(kept));
      rows.Add(kept, weight);
    }
  });
}

std::unique_ptr<Miner> LoadMiner(const Job& job, const TaskInput& task, const Catalog& catalog) {
  const Blocks blocks = BlocksOf(task, Tag::kRows);
  const ItemRange owned = OwnedItems(task, catalog);
  uint64_t bytes = 0;
  uint64_t size = 0;
  for (const Block* block : blocks) {
    bytes += block->length();
    size += block->rows;
  }
  BasketRows rows;
  if (catalog.sharded) {
    // The starts of different baskets are often equal.
    RowMerger merger(std::min(size, job.task_words() / 8));
    if (job.options.family != Family::kFrequent && owned.size() == 1) {
      AddTrimmed(blocks, owned.first, job.MinedGoal(catalog.min_count), merger);
    } else {
      RowBlock::ForEach(blocks, [&](Indexes items, uint32_t weight) { merger.Add(items, weight); });
    }
    rows = std::move(merger).Release();
  } else {
    rows.words.reserve(bytes + Projection::kStride);  // A word takes at least a byte.
    RowBlock::ForEach(blocks, [&](Indexes items, uint32_t weight) { rows.Add(items, weight); });
  }
  return std::make_unique<Miner>(std::move(rows), catalog.frequent_counts(), owned);
}

// With no sink it only counts.
uint64_t MineRange(const Job& job, const Catalog& catalog, ItemRange range, Miner& miner,
                   CubeSink* sink) {
  Search search(job.MinedGoal(catalog.min_count), catalog.frequent, sink, job.MostMined());
  try {
    for (uint32_t item = range.first; item < range.end; ++item) miner.Mine(item, search);
  } catch (const TooManyItemsets&) {
    job.Refuse(job.MostMined(), /*mined=*/true);
  }
  return search.found();
}

// Counting is many times as quick as listing, and fills no disk. So a task whose list grows long
// first counts all the itemsets that its baskets can tell it of, which may be too many.
class CautiousSink final : public CubeSink {
 public:
  CautiousSink(Job& job, const TaskInput& task, CubeSink& sink)
      : job_(job), task_(task), catalog_(job.CatalogOf(task)), sink_(sink) {
    job.certain_rules.Start(task);
  }

  uint32_t Take(const Cube& cube, uint64_t itemsets) override {
    if (job_.options.target == Target::kRules) CountCertainRules(cube, itemsets);
    const bool was_short = listed_ < kLongList;
    listed_ += itemsets;
    if (was_short && listed_ >= kLongList && !job_.counted_all && job_.MostMined() != UINT64_MAX) {
      MineRange(job_, catalog_, OwnedItems(task_, catalog_), *LoadMiner(job_, task_, catalog_),
                nullptr);
      job_.counted_all = !catalog_.sharded;
    }
    return sink_.Take(cube, itemsets);
  }

 private:
  static constexpr uint64_t kLongList = 2'000'000;

  // No antecedent is in more baskets than one of its items. So if an itemset is confident enough
  // against its first item alone, each other item is the consequent of a rule.
  void CountCertainRules(const Cube& cube, uint64_t itemsets) {
    const Options& options = job_.options;
    if (cube.fixed.size() < options.min_size ||
        !Reaches(cube.count, catalog_.counts[cube.fixed[0]], options.Confidence())) {
      return;
    }
    if (job_.certain_rules.Add(itemsets * (cube.fixed.size() - 1)) > job_.MostResults()) {
      job_.Refuse(job_.MostResults(), /*mined=*/false);
    }
  }

  Job& job_;
  const TaskInput& task_;
  const Catalog& catalog_;
  CubeSink& sink_;
  uint64_t listed_ = 0;
};

// Writes the best of an item's companions. Ties are in the order of their texts.
void WriteCompanions(const Job& job, const Catalog& catalog, uint32_t item,
                     std::span<const Extension> all, FindingWriter& writer) {
  std::vector<Extension> best(std::min<size_t>(all.size(), job.options.top));
  std::partial_sort_copy(all.begin(), all.end(), best.begin(), best.end(),
                         [&](Extension a, Extension b) {
                           if (a.count != b.count) return a.count > b.count;
                           return catalog.places[a.item] < catalog.places[b.item];
                         });
  Buffer<uint32_t> words;
  for (const Extension other : best) words.insert(words.end(), {other.item, other.count});
  writer.Add({{&item, 1}, words, catalog.counts[item]});
}

// For an item with a task to itself, whose baskets may be too many to hold.
std::vector<Extension> StreamCompanions(const TaskInput& task, const Catalog& catalog,
                                        uint32_t own) {
  std::vector<uint32_t> counts(catalog.frequent);
  RowBlock::ForEach(BlocksOf(task, Tag::kRows), [&](Indexes items, uint32_t weight) {
    for (const uint32_t item : items) counts[item] += weight;
  });
  std::vector<Extension> companions;
  for (uint32_t item = 0; item < counts.size(); ++item) {
    if (item != own && counts[item] >= catalog.min_count)
      companions.push_back({item, counts[item]});
  }
  return companions;
}

}  // namespace

void ProjectBaskets(Job& job, const TaskInput& task, BlockSink& out) {
  const Catalog& catalog = job.Carry(task, out);
  if (task.index == 0) PutBlock(out, Tag::kNothing, catalog.ranges.size() - 1);
  const BasketRows rows = RankedRows(task, 2).Release();
  RowBlock block;
  if (!catalog.sharded) {
    for (size_t row = 0; row < rows.end(); row = rows.next(row)) {
      block.Add(rows.items(row), rows.weight(row));
    }
    return block.Put(out, kEveryTask);
  }

  const bool whole = job.options.needs_whole_baskets();
  const Buffer<uint32_t> owners = catalog.Owners();
  std::vector<std::vector<std::pair<uint32_t, uint32_t>>> prefixes(catalog.ranges.size());
  for (size_t row = 0; row < rows.end(); row = rows.next(row)) {
    const Indexes items = rows.items(row);
    for (size_t size = whole ? 1 : 2; size <= items.size(); ++size) {
      const uint32_t owner = owners[items[size - 1]];
      if (size < items.size() && owners[items[size]] == owner) continue;
      prefixes[owner].emplace_back(row, whole ? items.size() : size);
    }
  }
  for (uint32_t owner = 0; owner < prefixes.size(); ++owner) {
    for (const auto& [row, size] : prefixes[owner]) {
      block.Add(rows.items(row).first(size), rows.weight(row));
    }
    block.Put(out, owner);
  }
}

void GrowPatterns(Job& job, const TaskInput& task, BlockSink& out) {
  const Catalog& catalog = job.Carry(task, out);
  const ItemRange range = catalog.ranges[task.index];
  const bool companions = job.options.target == Target::kCompanions;
  FindingWriter writer(job, task, out, !job.options.derived());
  if (companions && writer.only_counts()) {
    writer.AddCounted(range.size());
    return writer.Finish();
  }
  if (companions && catalog.sharded && range.size() == 1) {
    WriteCompanions(job, catalog, range.first, StreamCompanions(task, catalog, range.first),
                    writer);
    return writer.Finish();
  }

  // A task that fails may leave the miner half way, so it is put back only at the end.
  std::unique_ptr<Miner> miner = std::move(job.shared_miner);
  if (!miner) miner = LoadMiner(job, task, catalog);
  if (companions) {
    for (uint32_t item = range.first; item < range.end; ++item) {
      WriteCompanions(job, catalog, item, miner->Companions(item, catalog.min_count), writer);
    }
  } else if (writer.only_counts()) {
    writer.AddCounted(MineRange(job, catalog, range, *miner, nullptr));
  } else {
    CautiousSink sink(job, task, writer);
    MineRange(job, catalog, range, *miner, &sink);
  }
  writer.Finish();
  if (!catalog.sharded) job.shared_miner = std::move(miner);
}

}  // namespace quern::mining
