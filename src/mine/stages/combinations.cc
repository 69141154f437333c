// The method combinations: every subset of a basket is emitted with 1, and summed. Each map task
// combines what it emits, and the threshold is applied only to the final sums.
#include "base/units.h"
#include "mine/results/findings.h"
#include "mine/stages/row_blocks.h"
#include "mine/stages/stages.h"

namespace quern::mining {
namespace {

constexpr uint32_t kPartitions = 16;
constexpr uint64_t kMostCells = 16 << 20;
constexpr double kMostSubsets = 5e8;
// A table of all pairs is a hundred times as quick as a hash table.
constexpr double kMostPairsInTable = 5e10;

uint32_t HashOf(Indexes items) {
  uint64_t hash = 0;
  for (const uint32_t item : items) hash = (hash + item + 1) * 0x9E37'79B9'7F4A'7C15;
  return hash >> 32;
}

class Emitter {
 public:
  Emitter(const Job& job, const Goal& goal, BlockSink& out) : job_(job), goal_(goal), out_(out) {}

  // Sums in a triangle with a cell for each pair, and for each item on its diagonal.
  void EmitPairs(const BasketRows& rows, uint32_t item_count) {
    const auto line = [](size_t item) { return item * (item + 1) / 2; };
    std::vector<uint32_t> cells(line(item_count));
    for (size_t row = 0; row < rows.end(); row = rows.next(row)) {
      const Indexes items = rows.items(row);
      const uint32_t weight = rows.weight(row);
      for (size_t last = 0; last < items.size(); ++last) {
        uint32_t* const sums = &cells[line(items[last])];
        for (const uint32_t first : items.first(last + 1)) sums[first] += weight;
      }
    }
    for (uint32_t last = 0; last < item_count; ++last) {
      for (uint32_t first = goal_.max_size < 2 ? last : 0; first <= last; ++first) {
        const std::array items = {first, last};
        const size_t size = first == last ? 1 : 2;
        const uint32_t sum = cells[line(last) + first];
        if (sum > 0 && size >= goal_.min_size) Send({items.data(), size}, sum);
      }
    }
  }

  // Emits the subsets that extend `subset_` with some of `rest`.
  void EmitSubsets(Indexes rest, uint32_t weight) {
    for (size_t i = 0; i < rest.size() && subset_.size() + rest.size() - i >= goal_.min_size; ++i) {
      subset_.push_back(rest[i]);
      if (subset_.size() >= goal_.min_size) sums_.Add(subset_, weight);
      if (sums_.rows().end() > job_.task_words() / 2) Flush();
      if (subset_.size() < goal_.max_size) EmitSubsets(rest.subspan(i + 1), weight);
      subset_.pop_back();
    }
  }

  void Flush() {
    const BasketRows rows = std::exchange(sums_, RowMerger()).Release();
    for (size_t row = 0; row < rows.end(); row = rows.next(row)) {
      Send(rows.items(row), rows.weight(row));
    }
    for (uint32_t partition = 0; partition < kPartitions; ++partition) {
      blocks_[partition].Put(out_, partition);
    }
  }

 private:
  void Send(Indexes items, uint32_t sum) { blocks_[HashOf(items) % kPartitions].Add(items, sum); }

  const Job& job_;
  const Goal goal_;
  BlockSink& out_;
  Buffer<uint32_t> subset_;
  RowMerger sums_;
  std::array<RowBlock, kPartitions> blocks_;
};

}  // namespace

void EmitCombinations(Job& job, const TaskInput& task, BlockSink& out) {
  const Catalog& catalog = job.Carry(task, out);
  const Goal goal = job.MinedGoal(catalog.min_count);
  const BasketRows rows = RankedRows(task, goal.min_size).Release();
  double subsets = 0;
  for (size_t row = 0; row < rows.end(); row = rows.next(row)) {
    subsets += static_cast<double>(CountItemsets(0, rows.items(row).size(), goal));
  }
  const uint64_t cells = uint64_t{catalog.frequent} * (catalog.frequent + 1) / 2;
  const bool table = goal.max_size <= 2 && cells <= kMostCells && cells <= 16 * subsets;
  if (job.options.method == Method::kCombinations &&
      subsets * catalog.pages > (table ? kMostPairsInTable : kMostSubsets)) {
    throw Error(ErrorCode::kSizeLimit,
                "too many combinations: the baskets have more than {} subsets to emit. Set a lower "
                "{}, raise {}, or use the method fpgrowth",
                FormatCount(kMostSubsets), job.options.Spell("max-size"),
                job.options.Spell("min-count"));
  }
  Emitter emitter(job, goal, out);
  if (table) {
    emitter.EmitPairs(rows, catalog.frequent);
  } else {
    for (size_t row = 0; row < rows.end(); row = rows.next(row)) {
      emitter.EmitSubsets(rows.items(row), rows.weight(row));
    }
  }
  emitter.Flush();
}

// Sums that would not fit in memory together take several passes, each for a share of the hashes.
void SumCombinations(Job& job, const TaskInput& task, BlockSink& out) {
  const Catalog& catalog = job.Carry(task, out);
  uint64_t rows = 0;
  for (const Block* block : BlocksOf(task, Tag::kRows)) rows += block->rows;
  const uint64_t possible = CountItemsets(0, catalog.frequent, job.MinedGoal(1)) / kPartitions;
  const uint64_t passes = std::min(rows, possible) / (job.task_words() / 8) + 1;
  FindingWriter writer(job, catalog, out, !job.options.derived());
  for (uint64_t pass = 0; pass < passes; ++pass) {
    RowMerger merger;
    RowBlock::ForEach(BlocksOf(task, Tag::kRows), [&](Indexes items, uint32_t sum) {
      if (passes == 1 || HashOf(items) / kPartitions % passes == pass) merger.Add(items, sum);
    });
    const BasketRows& sums = merger.rows();
    for (size_t row = 0; row < sums.end(); row = sums.next(row)) {
      if (sums.weight(row) >= catalog.min_count)
        writer.Add({sums.items(row), {}, sums.weight(row)});
    }
  }
  writer.Finish();
}

}  // namespace quern::mining
