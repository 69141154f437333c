#include "store/piece.h"

#include <algorithm>
#include <bit>
#include <map>

#include "base/bytes.h"
#include "base/parallel.h"
#include "store/segment.h"

namespace quern {
namespace {

constexpr size_t kPlacesPerTask = 256 << 10;

template <typename T>
Buffer<T> Join(const std::vector<Batch>& batches, Buffer<T> Batch::* field) {
  size_t size = 0;
  for (const Batch& batch : batches) size += batch.size();
  Buffer<T> joined(size);
  auto out = joined.begin();
  for (const Batch& batch : batches) out = std::ranges::copy(batch.*field, out).out;
  return joined;
}

void WriteRuns(Indexes ids, BlobWriter& out, SegmentLayout& layout) {
  Buffer<uint8_t> marks(ids.size());
  marks[0] = 1;
  for (size_t row = 1; row < ids.size(); ++row) marks[row] = ids[row] != ids[row - 1] ? 1 : 0;
  Buffer<uint32_t> starts = MarkedPositions(marks);
  layout.run_ids = out.Add(BytesOf(Pick(ids, starts)));
  starts.push_back(ids.size());
  layout.run_starts = out.Add(BytesOf(starts));
}

}  // namespace

Piece::Piece(Table table, std::vector<Batch> batches, const UserOrder& order, uint64_t full_rows,
             unsigned threads)
    : table_(table), batches_(std::move(batches)), order_(order), full_rows_(full_rows) {
  Buffer<uint32_t> arrived;
  ParallelFor(2, threads, [&](size_t task) {
    if (task == 0) {
      ids_ = Join(batches_, &Batch::ids);
      arrived = ArrivalOrder();
      return;
    }
    times_ = Join(batches_, &Batch::times);
    const auto [least, most] = std::ranges::minmax(times_);
    min_time_ = static_cast<int64_t>(least);
    max_time_ = static_cast<int64_t>(most);
  });

  // Threads sort the users below and above the middle one of a sample.
  Buffer<uint64_t> sample;
  for (size_t row = 0; row < ids_.size(); row += 1021)
    sample.push_back(Key(ids_[row], times_[row]));
  std::ranges::nth_element(sample, sample.begin() + sample.size() / 2);
  const uint64_t middle = sample[sample.size() / 2];
  sorted_.resize(ids_.size());
  size_t low = 0;
  ParallelFor(2, threads, [&](size_t task) {
    if (task == 0) return CountTies(arrived);
    size_t below = 0;
    for (uint64_t i = 0; i < arrived.size(); ++i) {
      const uint32_t row = arrived[i];
      const uint64_t key = Key(ids_[row], times_[row]);
      sorted_[key < middle ? below : sorted_.size() - 1 - (i - below)] = {i << 32 | row, key};
      below += key < middle ? 1 : 0;
    }
    low = below;
  });
  ParallelFor(2, threads, [&](size_t task) {
    const auto half = task == 0 ? std::span(sorted_).first(low) : std::span(sorted_).subspan(low);
    Sort(half);
    for (SortItem& item : half) item.tag = static_cast<uint32_t>(item.tag);
  });
}

Buffer<uint32_t> Piece::ArrivalOrder() const {
  Buffer<uint32_t> rows = Sequence(ids_.size());
  const auto in_order = [](const Batch& batch) { return batch.arrivals.empty(); };
  if (std::ranges::all_of(batches_, in_order)) return rows;
  Buffer<SortItem> items;
  items.reserve(rows.size());
  for (const Batch& batch : batches_) {
    for (size_t row = 0; row < batch.size(); ++row) {
      items.push_back({items.size(), in_order(batch) ? 0 : batch.arrivals[row]});
    }
  }
  Sort(items);
  for (size_t i = 0; i < rows.size(); ++i) rows[i] = items[i].tag;
  return rows;
}

// A tie number need only grow among the rows of one time, so near times can share a counter.
void Piece::CountTies(Indexes arrival_order) {
  const uint64_t span = max_time_ - min_time_;
  const int shift = std::bit_width(span / (ids_.size() / 2 + 1));
  std::vector<uint32_t> counters((span >> shift) + 1);
  ties_.resize(ids_.size());
  for (const uint32_t row : arrival_order) {
    ties_[row] = counters[(static_cast<int64_t>(times_[row]) - min_time_) >> shift]++;
  }
}

void Piece::Drop(Indexes rows) {
  if (rows.empty()) return;
  std::vector<bool> dropped(ids_.size());
  for (const uint32_t row : rows) dropped[row] = true;
  std::erase_if(sorted_, [&](const SortItem& item) { return dropped[item.tag]; });
}

WrittenSegment Piece::Write(BlobWriter& out, unsigned threads,
                            const std::function<void()>& poll) && {
  const uint32_t size = sorted_.size();
  Buffer<uint32_t> rows(size);
  Buffer<uint32_t> places(ids_.size(), PlacedCells::kLeftOut);
  ParallelFor((size + kPlacesPerTask - 1) / kPlacesPerTask, threads, [&](size_t task) {
    const uint32_t end = std::min<size_t>(size, (task + 1) * kPlacesPerTask);
    for (uint32_t place = task * kPlacesPerTask; place < end; ++place) {
      rows[place] = sorted_[place].tag;
      places[rows[place]] = place;
    }
  });
  sorted_ = Buffer<SortItem>();

  std::map<uint32_t, std::vector<PlacedCells>> sources;
  Indexes rest = places;
  for (const Batch& batch : batches_) {
    for (const Cells& cells : batch.columns) sources[cells.column].push_back({&cells, rest});
    rest = rest.subspan(batch.size());
  }
  WrittenSegment written = {{table_, size, min_time_, max_time_, order_.identity_version}};
  written.segment.full = size >= full_rows_;
  for (const auto& [column, cells] : sources) written.counts.push_back({table_, column});

  SegmentLayout layout;
  std::vector<std::optional<ColumnLayout>> columns(sources.size());
  // One more thread keeps the cores busy while another waits for the file.
  ParallelFor(columns.size() + 1, threads > 1 ? threads + 1 : 1, [&](size_t task) {
    poll();
    if (task == 0) {
      WriteRuns(Pick(ids_, rows), out, layout);
      layout.times = Pack(Pick(times_, rows), out);
      layout.offsets = Pack(Pick(Join(batches_, &Batch::offsets), rows), out);
      layout.ties = Pack(Pick(ties_, rows), out);
    } else {
      Edit::Column& count = written.counts[task - 1];
      columns[task - 1] =
          WriteColumn(sources.at(count.column), size, threads, out, count.added.info);
    }
  });
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!columns[i]) continue;
    layout.columns.push_back(written.counts[i].column);
    layout.layouts.push_back(out.Add(Encode(*columns[i])));
  }
  written.segment.layout = out.Add(Encode(layout));
  return written;
}

}  // namespace quern
