#include "query/spark/batching.h"

#include <algorithm>
#include <numeric>

namespace quern {
namespace {

constexpr uint64_t kLeastWaves = 3;
// Spark may add executors while tasks wait, so a large stage has many batches whatever `slots` is.
constexpr uint64_t kMostBatchRows = 16'000'000;

uint64_t WorkOf(const TaskOrder& order, std::span<const uint64_t> split_rows) {
  uint64_t rows = order.task.stage == 0 ? split_rows[order.task.index] : 0;
  for (const Block* block : order.blocks) rows += block->rows;
  return rows + 1;
}

}  // namespace

std::vector<std::span<const TaskOrder>> DivideIntoBatches(std::span<const TaskOrder> orders,
                                                          std::span<const uint64_t> split_rows,
                                                          uint32_t slots) {
  std::vector<uint64_t> work(orders.size());
  std::ranges::transform(orders, work.begin(),
                         [&](auto& order) { return WorkOf(order, split_rows); });
  uint64_t work_left = std::reduce(work.begin(), work.end());
  const uint64_t waves = std::max(kLeastWaves, (work_left / kMostBatchRows / slots) + 1);
  std::vector<std::span<const TaskOrder>> batches;
  size_t first = 0;
  for (uint64_t left = std::min<uint64_t>(waves * slots, orders.size()); left > 0; --left) {
    uint64_t taken = work[first];
    size_t end = first + 1;
    while (orders.size() - end >= left && taken + (work[end] / 2) <= work_left / left) {
      taken += work[end++];
    }
    batches.push_back(orders.subspan(first, end - first));
    first = end;
    work_left -= taken;
  }
  return batches;
}

}  // namespace quern
