// What the stages of one mining step share within a worker, and the blocks that pass between them.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/bytes.h"
#include "exec/environment.h"
#include "exec/stage.h"
#include "mine/options.h"
#include "mine/search/miner.h"
#include "store/text_list.h"

namespace quern::mining {

// An item is its text, or this byte and its JSON if it is not a string.
constexpr char kJsonMark = '\xFF';
Value ItemValue(std::string_view item);

// A basket that was kept from the mining, less the one item that a recommender should guess.
struct Trial {
  static constexpr uint32_t kUnknown = UINT32_MAX;

  std::vector<uint32_t> items;
  uint32_t hidden = kUnknown;

  auto Fields() { return std::tie(items, hidden); }
};

// What is known once the items have been counted. Its lists are by rank.
struct Catalog {
  uint64_t baskets = 0;
  uint64_t distinct_items = 0;
  uint32_t min_count = 1;
  // The items that reach it. A recommender's catalog has a few more, to fall back on.
  uint32_t frequent = 0;
  TextList items;
  TextList names;  // Empty if the items have none.
  Buffer<uint32_t> counts;
  Buffer<uint32_t> places;  // In the order in which items are shown.

  Method method = Method::kFpGrowth;
  bool pair_table = false;  // Whether combinations are summed in a table of all pairs.
  uint32_t pages = 0;
  // Each is the rarest items of one task's itemsets. There is at least one.
  std::vector<ItemRange> ranges;
  // Whether each task is sent only the baskets that it needs. Otherwise all read the same blocks.
  bool sharded = false;
  std::vector<Trial> trials;

  Indexes frequent_counts() const { return {counts.data(), frequent}; }
  // For each frequent item, the number of its range.
  Buffer<uint32_t> Owners() const;

  auto Fields() {
    return std::tie(baskets, distinct_items, min_count, frequent, items, names, counts, places,
                    method, pair_table, pages, ranges, sharded, trials);
  }
};

// What a block holds. It travels as the block's first key.
enum class Tag : char {
  kVocabulary = 'v',  // A page is one of these, and then its kContents.
  kContents = 'c',
  kHeldOut = 'h',
  kCatalog = 'k',
  kRanks = 'r',
  kRows = 'b',
  kCells = 't',
  kFindings = 'f',
  kNumber = 'n',   // Only its `rows`.
  kNothing = '-',  // It makes its partition's task exist.
};

constexpr std::optional<uint32_t> kEveryTask;

void PutBlock(BlockSink& out, Tag tag, std::optional<uint32_t> partition, uint64_t rows = 0,
              std::string bytes = {});
// Hands a block on without reading it.
void Forward(BlockSink& out, Block block, std::optional<uint32_t> partition);
using Blocks = std::vector<const Block*>;
Blocks BlocksOf(const TaskInput& task, Tag tag);

template <typename T>
T DecodeBlock(const Block& block) {
  std::string buffer;
  return Decode<T>(ReadBlock(block, buffer));
}

// Numbers in as few whole bytes as the largest needs.
void PutPacked(ByteWriter& writer, Indexes numbers);
Buffer<uint32_t> GetPacked(ByteReader& reader);

// What the tasks of one stage have found in this worker, so that too many are refused before every
// task has run. A task that runs again counts once.
class RunningTotal {
 public:
  void Start(const TaskInput& task) {
    own_ = &tasks_[task.index];
    total_ -= std::exchange(*own_, 0);
  }
  // Returns the total.
  uint64_t Add(uint64_t count) {
    *own_ += count;
    return total_ += count;
  }

 private:
  std::map<uint32_t, uint64_t> tasks_;
  uint64_t* own_ = nullptr;
  uint64_t total_ = 0;
};

class ResultLines;

class Job {
 public:
  Job(const Options& options, const TaskEnvironment& environment)
      : options(options), environment(environment) {}

  // The 32-bit words of baskets that one task may hold. It is the same for any --memory and any
  // number of workers, since the order of a long result follows from it.
  uint64_t task_words() const {
    return environment.page_rows != 0 ? 16 * environment.page_rows : 8 << 20;
  }

  // From the task's block, which is decoded only once.
  const Catalog& CatalogOf(const TaskInput& task);
  // The same, and the stage's first task hands the block on.
  const Catalog& Carry(const TaskInput& task, BlockSink& out);

  // The itemsets that the mining stage must find, and how many of them are too many.
  Goal MinedGoal(uint32_t min_count) const;
  uint64_t MostMined() const;
  // How many results are too many.
  uint64_t MostResults() const;
  // Throws the refusal of more than `most`, with what to change.
  [[noreturn]] void Refuse(uint64_t most, bool mined) const;

  const Options options;
  const TaskEnvironment& environment;
  // Over the blocks that every mining task gets, if they are not sharded.
  std::unique_ptr<Miner> shared_miner;
  bool counted_all = false;  // Whether those are known not to have too many itemsets.
  RunningTotal results;
  RunningTotal derived_from;   // Itemsets.
  RunningTotal certain_rules;  // That those are sure to give.
  std::shared_ptr<ResultLines> result_lines;

 private:
  std::optional<Catalog> catalog_;
};

}  // namespace quern::mining
