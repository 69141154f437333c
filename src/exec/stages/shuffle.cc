#include "exec/stages/shuffle.h"

#include <algorithm>

namespace quern {
namespace {

// A batch of groups stops growing when they hold this many items between them.
constexpr uint64_t kMaxBatchWeight = 1 << 16;

// Takes entries off the front until they reach `count` or weigh `weight`, which becomes theirs.
Indexes TakeEntries(Indexes& entries, const Buffer<uint64_t>& weights, size_t count,
                    uint64_t& weight) {
  const uint64_t limit = std::exchange(weight, 0);
  size_t taken = 0;
  while (taken < entries.size() && taken < count && weight < limit) {
    weight += weights[entries[taken++]];
  }
  return std::exchange(entries, entries.subspan(taken)).first(taken);
}

}  // namespace

std::vector<Block> Shuffle::Write(uint64_t page_rows) {
  const Buffer<uint64_t> weights = Weights();
  Buffer<uint32_t> entries = Entries();
  uint64_t total = 0;
  for (const uint32_t entry : entries) total += weights[entry];
  const bool sorted = total > page_rows;
  if (sorted) entries = SortedEntries();
  std::vector<Block> blocks;
  for (Indexes rest = entries; !rest.empty();) {
    Block& block = blocks.emplace_back(Block{.rows = page_rows, .sorted = sorted});
    const Indexes page = TakeEntries(rest, weights, SIZE_MAX, block.rows);
    ByteWriter out;
    WriteEntries(page, out);
    block.bytes = std::move(out.bytes());
    if (!sorted) continue;
    block.first_key = Key(page.front());
    block.last_key = Key(page.back());
  }
  return blocks;
}

void Shuffle::Emit(const KeyRange& range, uint32_t batch_rows,
                   const std::function<bool(ColumnBatch)>& take) {
  const Buffer<uint32_t> entries = SortedEntries();
  const auto find = [&](const std::string& key) {
    return std::ranges::partition_point(entries, [&](uint32_t entry) { return Key(entry) < key; });
  };
  Indexes rest(range.from ? find(*range.from) : entries.begin(),
               range.to ? find(*range.to) : entries.end());
  const Buffer<uint64_t> weights = Weights();
  while (!rest.empty()) {
    uint64_t weight = kMaxBatchWeight;
    if (!take(Finish(TakeEntries(rest, weights, batch_rows, weight)))) return;
  }
}

}  // namespace quern
