// The method combinations: every subset of a basket is emitted with 1, and summed. Each map task
// combines what it emits, and the threshold is applied only to the final sums.
#include <array>
#include <cmath>

#include "base/units.h"
#include "mine/results/findings.h"
#include "mine/stages/row_blocks.h"
#include "mine/stages/stages.h"

namespace quern::mining {
namespace {

constexpr uint32_t kPartitions = 16;
constexpr double kMostSubsets = 5e8;

uint32_t HashOf(Indexes items) {
  uint64_t hash = 0;
  for (const uint32_t item : items) hash = (hash + item + 1) * 0x9E37'79B9'7F4A'7C15;
  return hash >> 32;
}

class Emitter {
 public:
  Emitter(const Job& job, const Goal& goal, BlockSink& out) : job_(job), goal_(goal), out_(out) {}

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

// The table of pairs is a triangle. An item's line has a cell for each item up to itself, and the
// last of those stands for the item alone. Each partition sums a run of whole lines.
size_t LineStart(size_t item) { return item * (item + 1) / 2; }

ItemRange LinesOf(uint32_t partition, uint32_t item_count) {
  const auto edge = [&](double part) {
    return static_cast<uint32_t>(item_count * std::sqrt(part / kPartitions));
  };
  return {edge(partition), edge(partition + 1)};
}

void EmitPairTable(const TaskInput& task, const Catalog& catalog, BlockSink& out) {
  std::vector<uint32_t> cells(LineStart(catalog.frequent));
  const auto ranks = DecodeBlock<Buffer<uint32_t>>(*BlocksOf(task, Tag::kRanks).at(0));
  const PageContents page = PageContents::Read(*BlocksOf(task, Tag::kContents).at(0));
  ForEachRanked(page, ranks, 1, 1, [&](Indexes items) {
    for (size_t last = 0; last < items.size(); ++last) {
      uint32_t* const line = &cells[LineStart(items[last])];
      for (const uint32_t first : items.first(last + 1)) ++line[first];
    }
  });
  for (uint32_t partition = 0; partition < kPartitions; ++partition) {
    const auto [first, end] = LinesOf(partition, catalog.frequent);
    const Indexes some(cells.data() + LineStart(first), cells.data() + LineStart(end));
    ByteWriter writer;
    PutPacked(writer, some);
    PutBlock(out, Tag::kCells, partition, some.size(), std::move(writer.bytes()));
  }
}

void SumPairTable(const TaskInput& task, const Catalog& catalog, const Goal& goal,
                  FindingWriter& writer) {
  const ItemRange lines = LinesOf(task.index, catalog.frequent);
  std::vector<uint32_t> sums(LineStart(lines.end) - LineStart(lines.first));
  std::string buffer;
  for (const Block* block : BlocksOf(task, Tag::kCells)) {
    ByteReader reader(ReadBlock(*block, buffer));
    std::ranges::transform(sums, GetPacked(reader), sums.begin(), std::plus());
  }
  const uint32_t* sum = sums.data();
  for (uint32_t last = lines.first; last < lines.end; ++last) {
    for (uint32_t first = 0; first <= last; ++first, ++sum) {
      const size_t size = first == last ? 1 : 2;
      if (*sum < goal.min_count || size < goal.min_size || size > goal.max_size) continue;
      const std::array items = {first, last};
      writer.Add({{items.data(), size}, {}, *sum});
    }
  }
}

}  // namespace

void EmitCombinations(Job& job, const TaskInput& task, BlockSink& out) {
  const Catalog& catalog = job.Carry(task, out);
  const Goal goal = job.MinedGoal(catalog.min_count);
  if (catalog.pair_table) return EmitPairTable(task, catalog, out);
  const BasketRows rows = RankedRows(task, goal.min_size).Release();
  double subsets = 0;
  for (size_t row = 0; row < rows.end(); row = rows.next(row)) {
    subsets += static_cast<double>(CountItemsets(0, rows.items(row).size(), goal));
  }
  if (subsets * catalog.pages > kMostSubsets) {
    throw Error(ErrorCode::kSizeLimit,
                "too many combinations: the baskets have more than {} subsets to emit. Set a lower "
                "{}, raise {}, or use the method fpgrowth",
                FormatCount(kMostSubsets), job.options.Spell("max-size"),
                job.options.Spell("min-count"));
  }
  Emitter emitter(job, goal, out);
  for (size_t row = 0; row < rows.end(); row = rows.next(row)) {
    emitter.EmitSubsets(rows.items(row), rows.weight(row));
  }
  emitter.Flush();
}

// Sums that would not fit in memory together take several passes, each for a share of the hashes.
void SumCombinations(Job& job, const TaskInput& task, BlockSink& out) {
  const Catalog& catalog = job.Carry(task, out);
  FindingWriter writer(job, task, out, !job.options.derived());
  if (catalog.pair_table) {
    SumPairTable(task, catalog, job.MinedGoal(catalog.min_count), writer);
    return writer.Finish();
  }
  uint64_t rows = 0;
  for (const Block* block : BlocksOf(task, Tag::kRows)) rows += block->rows;
  const uint64_t possible = CountItemsets(0, catalog.frequent, job.MinedGoal(1)) / kPartitions;
  const uint64_t passes = std::min(rows, possible) / (job.task_words() / 8) + 1;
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
