// Splits and cursors. A split is a range of user codes, or in storage order a range of the rows of
// the scan's segments laid end to end.
#include <algorithm>

#include "store/stored_snapshot.h"

namespace quern {
namespace {

bool ByUser(const Scan& scan) { return scan.by_user || scan.table == Table::kPeople; }

// A batch of users costs something for each segment, so it grows with their number.
uint64_t UserBatchRows(const Scan& scan, size_t lists) {
  constexpr uint64_t kListsPerBatch = 6;
  constexpr uint64_t kMostRows = 64 << 10;
  const uint64_t grown = std::min(scan.batch_rows * (lists / kListsPerBatch), kMostRows);
  return std::max<uint64_t>(scan.batch_rows, grown);
}

class StorageCursor final : public Cursor {
 public:
  StorageCursor(const StoredSnapshot& snapshot, const Scan& scan, const Split& split)
      : snapshot_(snapshot),
        filter_(snapshot.Filter(scan)),
        segments_(snapshot.SegmentsFor(filter_)),
        batch_rows_(std::max(scan.batch_rows, 1U)),
        row_(split.begin),
        left_(split.end - split.begin) {}

  std::optional<RowBatch> Next() override {
    if (left_ == 0) return {};
    while (row_ >= stored_rows()) {
      row_ -= stored_rows();
      ++next_;
    }
    const Segment& segment = snapshot_.segment(segments_[next_]);
    const bool skipped = filter_.Excludes(segment);
    const uint32_t count =
        std::min({left_, skipped ? left_ : uint64_t{batch_rows_}, stored_rows() - row_});
    const auto begin = static_cast<uint32_t>(row_);
    row_ += count;
    left_ -= count;
    Slice slice = {&segment, begin, skipped ? begin : begin + count};
    const Buffer<uint8_t> marks = filter_.Marks({&slice, 1});
    if (CountMarks(marks) < marks.size()) slice = slice.Keep(marks);
    return RowBatch{
        std::make_unique<StoredRows>(snapshot_, Table::kEvents, SegmentRows(std::move(slice)))};
  }

 private:
  uint64_t stored_rows() const { return snapshot_.manifest().segments[segments_.at(next_)].rows; }

  const StoredSnapshot& snapshot_;
  const RowFilter filter_;
  const std::vector<uint32_t> segments_;
  const uint32_t batch_rows_;
  size_t next_ = 0;
  uint64_t row_;  // Counts from the start of that segment.
  uint64_t left_;
};

class UserCursor final : public Cursor {
 public:
  UserCursor(const StoredSnapshot& snapshot, const Scan& scan, const Split& split)
      : snapshot_(snapshot),
        table_(scan.table),
        choose_users_(scan.choose_users),
        gather_(snapshot.GatherFor(scan)),
        ends_(CutUsers(gather_.lists(), split.begin, split.end,
                       UserBatchRows(scan, gather_.lists().size()))),
        first_(split.begin) {}

  std::optional<RowBatch> Next() override {
    if (next_ == ends_.size()) return {};
    const uint32_t end = ends_[next_++];
    const uint32_t first = std::exchange(first_, end);
    if (table_ == Table::kPeople) return RowBatch{snapshot_.Profiles(first, end)};
    UserRows found = choose_users_ ? gather_.Gather(first, end, choose_users_(first, end))
                                   : gather_.Gather(first, end);
    return RowBatch{std::make_unique<StoredRows>(snapshot_, table_, std::move(found.rows)),
                    std::move(found.users), std::move(found.starts), first, end};
  }

 private:
  const StoredSnapshot& snapshot_;
  const Table table_;
  const decltype(Scan::choose_users) choose_users_;
  UserGather gather_;
  const std::vector<uint32_t> ends_;
  uint32_t first_;
  size_t next_ = 0;
};

}  // namespace

std::vector<Split> StoredSnapshot::Splits(const Scan& scan) const {
  uint64_t total = 0;
  for (const uint32_t position : SegmentsFor(Filter(scan))) {
    total += manifest().segments[position].rows;
  }
  const uint64_t size = scan.split_rows != 0
                            ? scan.split_rows
                            : std::clamp<uint64_t>((total + 15) / 16, 64 << 10, 2 << 20);
  std::vector<Split> splits;
  uint64_t begin = 0;
  if (ByUser(scan)) {
    const std::vector<uint32_t> ends =
        CutUsers(GatherFor(scan).lists(), 0, kFirstEntry + ranking().size(), size);
    for (const uint32_t end : ends) {
      splits.push_back({std::exchange(begin, end), end, total / ends.size()});
    }
    return splits;
  }
  do {
    const uint64_t rows = std::min(size, total - begin);
    splits.push_back({begin, begin + rows, rows});
    begin += rows;
  } while (begin < total);
  return splits;
}

std::unique_ptr<Cursor> StoredSnapshot::Read(const Scan& scan, const Split& split) const {
  if (ByUser(scan)) return std::make_unique<UserCursor>(*this, scan, split);
  return std::make_unique<StorageCursor>(*this, scan, split);
}

}  // namespace quern
