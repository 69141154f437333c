#include "exec/stages/shuffle.h"

#include <algorithm>

#include "exec/stages/shuffle_reader.h"

namespace quern {
namespace {

// A batch of groups stops growing when they hold this many items between them.
constexpr uint64_t kMaxBatchWeight = 1 << 16;
// Up to this size, sorting would not pay.
constexpr uint64_t kMaxUnsortedWeight = 1 << 16;
constexpr uint64_t kMaxUnsortedBytes = 2 << 20;
constexpr uint64_t kSampleWeight = 256;

constexpr uint64_t kFirstBlockWeight = 64;

// A merge holds a block of each run, so blocks should be small. But the coordinator holds the keys
// of all of them, so they should be few.
uint64_t BlockBytesFor(uint64_t run_bytes) {
  return std::max(std::clamp<uint64_t>(run_bytes / 32, 32 << 10, 128 << 10), run_bytes / 256);
}

uint64_t TotalWeight(Indexes entries, const Buffer<uint64_t>& weights) {
  uint64_t total = 0;
  for (const uint32_t entry : entries) total += weights[entry];
  return total;
}

// Takes at least one entry off the front, and more while they stay within `count` and `weight`.
Indexes TakeEntries(Indexes& entries, const Buffer<uint64_t>& weights, size_t count,
                    uint64_t weight) {
  count = std::min(count, entries.size());
  size_t taken = 1;
  for (uint64_t total = weights[entries[0]]; taken < count; ++taken) {
    total += weights[entries[taken]];
    if (total > weight) break;
  }
  return std::exchange(entries, entries.subspan(taken)).first(taken);
}

}  // namespace

void Shuffle::Start(const TaskInput& task, BlockSink& out) {
  verdicts_ = task.verdicts;
  out_ = &out;
  gauge_.Start();
  unweighed_rows_ = 0;
  Clear(verdicts_);
}

void Shuffle::Add(ColumnBatch& batch) {
  Hold(batch);
  if (gauge_.Full()) {
    Flush(/*spilling=*/true);
    gauge_.Emptied();
  } else if (HasHeavyEntry(batch.size())) {
    Flush(/*spilling=*/true);
  }
}

// An entry is never cut into blocks, and is copied more than once on its way.
bool Shuffle::HasHeavyEntry(uint32_t added_rows) {
  const uint64_t most = context_.environment().memory / 128;
  unweighed_rows_ += added_rows;
  if (KeepsTies() || unweighed_rows_ < most) return false;
  unweighed_rows_ = 0;
  return std::ranges::any_of(Weights(), [most](uint64_t weight) { return weight >= most; });
}

void Shuffle::Finish() { Flush(/*spilling=*/false); }

void Shuffle::Flush(bool spilling) {
  const Buffer<uint32_t> entries = Entries();
  const Buffer<uint64_t> weights = Weights();
  const uint64_t weight = TotalWeight(entries, weights);
  const uint64_t chosen = context_.environment().page_rows;
  Indexes rest = entries;
  if (!spilling && weight <= (chosen != 0 ? chosen : kMaxUnsortedWeight)) {
    // Few rows can still be large, which shows once the first of them are written.
    for (uint64_t wanted = kSampleWeight; !rest.empty(); wanted = weight) {
      const Indexes page = TakeEntries(rest, weights, SIZE_MAX, wanted);
      Block block = MakeBlock(page, TotalWeight(page, weights));
      const bool large = block.bytes.size() * weight / block.rows > kMaxUnsortedBytes;
      out_->Put(std::move(block));
      if (large) break;
    }
  }
  if (!rest.empty()) {
    Buffer<uint32_t> sorted = SortedEntries();
    std::erase_if(sorted, [&](uint32_t entry) { return entry < rest.front(); });
    WriteRun(sorted, *out_);
  }
  Clear(verdicts_);
}

Block Shuffle::MakeBlock(Indexes entries, uint64_t weight) {
  ByteWriter out;
  Write(entries, out);
  return {.bytes = std::move(out.bytes()), .rows = weight};
}

void Shuffle::WriteRun(Indexes entries, BlockSink& out) {
  const Buffer<uint64_t> weights = Weights();
  const uint64_t total = TotalWeight(entries, weights);
  const uint64_t chosen = context_.environment().page_rows;
  uint64_t wanted = kFirstBlockWeight;
  while (!entries.empty()) {
    const Indexes page = TakeEntries(entries, weights, SIZE_MAX, chosen != 0 ? chosen : wanted);
    Block block = MakeBlock(page, TotalWeight(page, weights));
    const uint64_t row_bytes = (block.bytes.size() / block.rows) + 1;
    wanted = BlockBytesFor(total * row_bytes) / row_bytes;
    block.route = Block::Route::kKeyRange;
    block.first_key = Key(page.front());
    block.last_key = Key(page.back());
    block.first_order = Order(page.front());
    block.last_order = Order(page.back());
    out.Put(std::move(block));
    gauge_.Relieve();
  }
}

Buffer<uint32_t> Shuffle::EntriesIn(const KeyRange& range) const {
  Buffer<uint32_t> entries = SortedEntries();
  const auto find = [&](const std::string& key) {
    return std::ranges::partition_point(
        entries, [&](uint32_t entry) { return Key(entry) + Order(entry) < key; });
  };
  if (range.to) entries.erase(find(*range.to), entries.end());
  if (range.from) entries.erase(entries.begin(), find(*range.from));
  return entries;
}

Indexes Shuffle::TakeBatchOf(Indexes& entries, const Buffer<uint64_t>& weights) const {
  return TakeEntries(entries, weights, context_.environment().rows_per_batch(), kMaxBatchWeight);
}

uint64_t Shuffle::Read(const TaskInput& task, const TakeBatch& take) {
  ShuffleReader reader(*this, task);
  uint64_t rows = 0;
  for (Indexes entries = reader.Next(); !entries.empty(); entries = reader.Next()) {
    rows += entries.size();
    if (!take(Rows(entries))) break;
  }
  return rows;
}

}  // namespace quern
