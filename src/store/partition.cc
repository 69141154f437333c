#include "store/partition.h"

#include <algorithm>
#include <chrono>
#include <limits>
#include <semaphore>

#include "base/datetime.h"
#include "base/parallel.h"
#include "base/process.h"
#include "store/indexes.h"

namespace quern {
namespace {

// What sorting a piece and writing a column of it take, beyond the rows themselves.
constexpr uint64_t kWorkBytesPerRow = 100;
// Threads share the work on a large piece, which is faster than touching the memory for several.
constexpr uint64_t kRowsPerThread = 1 << 20;
constexpr uint64_t kLeastPieceRows = 256;

int64_t NextMonthStart(int64_t time) { return MonthStart(MonthStart(time) + 31 * kDayMs); }

}  // namespace

int64_t MonthStart(int64_t time) {
  namespace chrono = std::chrono;
  const chrono::year_month_day date(
      chrono::floor<chrono::days>(chrono::sys_time(chrono::milliseconds(time))));
  return chrono::sys_days(date.year() / date.month() / 1).time_since_epoch().count() * kDayMs;
}

Resources Resources::Of(uint64_t memory, unsigned threads) {
  return {memory != 0 ? memory : UsableMemory() / 4, threads != 0 ? threads : UsableCores()};
}

Partition::Partition(Table table, Forecast forecast, const Resources& resources, Spill& spill)
    : table_(table), spill_(spill), threads_(resources.threads) {
  const uint64_t row_bytes =
      kWorkBytesPerRow + forecast.bytes / std::max<uint64_t>(forecast.rows, 1);
  const uint64_t affordable = resources.memory / 2 / row_bytes;
  piece_rows_ = std::clamp(affordable / 2, kLeastPieceRows, kMostSegmentRows);
  at_once_ = std::clamp<uint64_t>(affordable / piece_rows_, 1, resources.threads);

  std::vector<double>& samples = forecast.samples;
  if (forecast.rows <= piece_rows_) return;
  std::ranges::sort(samples);
  for (auto first = samples.begin(); first != samples.end();) {
    const auto end =
        table == Table::kPeople
            ? samples.end()
            : std::lower_bound(first, samples.end(), NextMonthStart(static_cast<int64_t>(*first)));
    const size_t count = end - first;
    const size_t pieces = (count * Forecast::kStride + piece_rows_ - 1) / piece_rows_;
    for (size_t i = 1; i < pieces; ++i) {
      cuts_.push_back(static_cast<int64_t>(first[count * i / pieces]));
    }
    first = end;
  }
}

Partition::Range Partition::RangeOf(int64_t key) const {
  Range range = table_ == Table::kEvents ? Range{MonthStart(key), NextMonthStart(key)}
                                         : Range{0, std::numeric_limits<int64_t>::max()};
  const auto next = std::ranges::upper_bound(cuts_, key);
  if (next != cuts_.end()) range.end = std::min(range.end, *next);
  if (next != cuts_.begin()) range.begin = std::max(range.begin, next[-1]);
  return range;
}

void Partition::Add(size_t sequence, Batch batch, std::function<std::vector<Cells>()> columns) {
  struct Part {
    Range range;
    Buffer<uint32_t> rows;
  };
  std::map<int64_t, Part> parts;  // By the end of the range.
  Part* part = nullptr;
  for (uint32_t row = 0; row < batch.size(); ++row) {
    const int64_t key =
        table_ == Table::kEvents ? static_cast<int64_t>(batch.times[row]) : batch.ids[row];
    if (part == nullptr || key < part->range.begin || key >= part->range.end) {
      auto found = parts.upper_bound(key);
      if (found == parts.end() || key < found->second.range.begin) {
        const Range range = RangeOf(key);
        found = parts.emplace(range.end, Part{range}).first;
      }
      part = &found->second;
    }
    part->rows.push_back(row);
  }
  const auto keep = [&](int64_t piece, Batch rows) {
    const size_t size = rows.size();
    Spilled<Batch> spilled(spill_, std::move(rows));
    const std::scoped_lock lock(mutex_);
    pieces_[piece][sequence] = {size, std::move(spilled), columns};
  };
  if (parts.size() == 1) return keep(part->range.end, std::move(batch));
  if (columns) batch.columns = std::exchange(columns, nullptr)();
  for (const auto& [end, some] : parts) keep(end, batch.Take(some.rows));
}

Piece Partition::Assemble(std::map<size_t, Waiting>& parts, const UserOrder& order) const {
  std::vector<Waiting*> waiting;
  for (auto& [sequence, one] : parts) waiting.push_back(&one);
  std::vector<Batch> batches(waiting.size());
  ParallelFor(batches.size(), threads_, [&](size_t i) {
    batches[i] = waiting[i]->batch.Take();
    if (waiting[i]->columns) batches[i].columns = waiting[i]->columns();
  });
  return {table_, std::move(batches), order, /*full_rows=*/piece_rows_ / 2, threads_};
}

void Partition::Drain(const UserOrder& order,
                      const std::function<BlobWriter*(size_t, Piece)>& use) {
  std::vector<std::map<size_t, Waiting>*> pieces;
  uint64_t rows = 1;
  for (auto& [end, piece] : pieces_) {
    pieces.push_back(&piece);
    for (const auto& [sequence, one] : piece) rows += one.rows;
  }
  const unsigned at_once =
      std::clamp<uint64_t>(threads_ * kRowsPerThread * pieces.size() / rows, 1, at_once_);
  std::counting_semaphore<> room(at_once);
  const auto release = [](std::counting_semaphore<>* held) { held->release(); };
  ParallelFor(pieces.size(), threads_ > 1 ? at_once + 1 : 1, [&](size_t index) {
    room.acquire();
    std::unique_ptr<std::counting_semaphore<>, decltype(release)> held(&room);
    BlobWriter* const file = use(index, Assemble(*pieces[index], order));
    held.reset();
    if (file != nullptr) file->Close();
  });
}

}  // namespace quern
