#include "query/key_ranges.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "shuffle/runs.h"

namespace quern {
namespace {

constexpr uint64_t kMaxTasks = 256;
constexpr uint64_t kLeastShare = 4;

std::vector<TaskOrder> DivideByPartition(std::span<const Block> blocks, uint32_t partitions) {
  std::vector<TaskOrder> orders(partitions);
  for (const Block& block : blocks) {
    const bool routed = block.route == Block::Route::kPartition;
    for (TaskOrder& order : routed ? std::span(&orders[block.partition], 1) : std::span(orders)) {
      order.blocks.push_back(&block);
    }
  }
  return orders;
}

// The first key of each task but the first, ascending.
std::vector<std::string> ChooseCuts(std::span<const Block> blocks, uint64_t task_rows) {
  // Only the ends of a block are known, so half of its rows count at each.
  std::vector<std::pair<std::string_view, uint64_t>> marks;
  uint64_t total = 0;
  uint64_t shared = 0;  // What every task reads beside its share: about a block of each run.
  for (size_t i = 0; i < blocks.size(); ++i) {
    const Block& block = blocks[i];
    if (!block.sorted()) {
      shared += block.rows;
      continue;
    }
    // A run's first block is a small sample, so the next stands for its usual size.
    const bool starts_run = i == 0 || block.first_key < blocks[i - 1].last_key;
    if (starts_run) shared += blocks[std::min(i + 1, blocks.size() - 1)].rows;
    marks.emplace_back(block.first_key, block.rows - block.rows / 2);
    marks.emplace_back(block.last_key, block.rows / 2);
    total += block.rows;
  }
  std::ranges::sort(marks);
  task_rows = std::max(task_rows, kLeastShare * shared);
  const uint64_t tasks = std::min((total + task_rows - 1) / task_rows, kMaxTasks);
  std::vector<std::string> cuts;
  uint64_t below = 0;
  for (size_t i = 1; i < marks.size() && cuts.size() + 1 < tasks; ++i) {
    below += marks[i - 1].second;
    if (marks[i].first != marks[i - 1].first && below * tasks >= total * (cuts.size() + 1)) {
      cuts.emplace_back(marks[i].first);
    }
  }
  return cuts;
}

}  // namespace

std::vector<TaskOrder> DivideBlocks(std::span<const Block> blocks, uint64_t task_rows) {
  uint32_t partitions = 0;
  for (const Block& block : blocks) {
    if (block.route == Block::Route::kPartition)
      partitions = std::max(partitions, block.partition + 1);
  }
  if (partitions > 0) return DivideByPartition(blocks, partitions);
  std::vector<TaskOrder> orders;
  for (MergeRound& part : CutIntoRounds(blocks, {}, ChooseCuts(blocks, task_rows))) {
    orders.push_back(
        {{.from_key = part.range.from, .to_key = part.range.to}, std::move(part.blocks)});
  }
  return orders;
}

}  // namespace quern
