#include "exec/stages/join.h"

#include <algorithm>

#include "exec/aggregates/grouping.h"

namespace quern {
namespace {

// One side of some joined rows.
struct Side {
  std::shared_ptr<ColumnBatch> records;
  Buffer<uint32_t> rows;  // For each joined row, its record or kNoRow.

  Side Select(Indexes positions) const { return {records, Gather(rows, positions)}; }

  Vector Read(uint32_t column, const Dictionary* dictionary) const {
    if (records->size() > 0) return TakeOrUndefined(records->Column(column), rows);
    return {Buffer<uint32_t>(rows.size(), kUndefinedCode), {}, dictionary};
  }

  std::vector<SparseColumn> ReadSparse(Indexes columns, uint32_t base) const {
    Buffer<uint32_t> present = AllRows(rows.size());
    std::erase_if(present, [&](uint32_t position) { return rows[position] == kNoRow; });
    if (present.empty()) return {};
    Buffer<uint32_t> own(columns.begin(), columns.end());
    for (uint32_t& column : own) column -= base;
    std::vector<SparseColumn> found = records->Select(Gather(rows, present)).ReadSparse(own);
    for (SparseColumn& column : found) {
      column.column += base;
      column.rows = Gather(present, column.rows);
    }
    return found;
  }
};

class JoinedRows : public Rows {
 public:
  JoinedRows(const Snapshot& snapshot, Buffer<uint32_t> users, Side events, Side profiles)
      : snapshot_(snapshot),
        users_(std::move(users)),
        events_(std::move(events)),
        profiles_(std::move(profiles)) {}

  uint32_t size() const override { return users_.size(); }

  Vector Read(uint32_t column) const override {
    if (column == kJoinUserColumn) return {users_, {}, &snapshot_.users()};
    if (column == kHasEventColumn) return Presence(events_.rows);
    if (column == kHasProfileColumn) return Presence(profiles_.rows);
    if (column >= Context::kFirstComputedColumn) return events_.Read(column, nullptr);
    if (column < kProfileColumns) {
      return events_.Read(column, snapshot_.dictionary(Table::kEvents, column));
    }
    const uint32_t own = column - kProfileColumns;
    return profiles_.Read(own, snapshot_.dictionary(Table::kPeople, own));
  }

  std::vector<SparseColumn> ReadSparse(Indexes columns) const override {
    return columns[0] < kProfileColumns ? events_.ReadSparse(columns, 0)
                                        : profiles_.ReadSparse(columns, kProfileColumns);
  }

  std::unique_ptr<Rows> Select(Indexes positions) const override {
    return std::make_unique<JoinedRows>(snapshot_, Gather(users_, positions),
                                        events_.Select(positions), profiles_.Select(positions));
  }

 private:
  const Snapshot& snapshot_;
  Buffer<uint32_t> users_;
  Side events_;
  Side profiles_;
};

}  // namespace

ColumnBatch Join(const Snapshot& snapshot, const Source& source, ColumnBatch events,
                 ColumnBatch profiles) {
  const UserRuns& active = *events.users();
  const Indexes profiled = profiles.size() > 0 ? profiles.Column(kUserColumn).codes : Indexes();

  // For each user of the result: their first event and their profile, or kNoRow.
  UserRuns runs{{}, {0}};
  Buffer<uint32_t> first_events;
  Buffer<uint32_t> user_profiles;
  for (uint32_t e = 0, p = 0; e < active.users.size() || p < profiled.size();) {
    const uint32_t with_events = e < active.users.size() ? active.users[e] : kNoRow;
    const uint32_t with_profile = p < profiled.size() ? profiled[p] : kNoRow;
    const bool has_events = with_events <= with_profile;
    const bool has_profile = with_profile <= with_events;
    if ((has_events || source.lone_profiles) && (has_profile || source.lone_events)) {
      runs.users.push_back(std::min(with_events, with_profile));
      runs.starts.push_back(runs.starts.back() +
                            (has_events ? active.starts[e + 1] - active.starts[e] : 1));
      first_events.push_back(has_events ? active.starts[e] : kNoRow);
      user_profiles.push_back(has_profile ? p : kNoRow);
    }
    e += has_events ? 1 : 0;
    p += has_profile ? 1 : 0;
  }

  const Buffer<uint32_t> owners = RangeNumbers(runs.starts);
  Buffer<uint32_t> event_rows(owners.size());
  for (uint32_t row = 0; row < owners.size(); ++row) {
    // A user without events has one row, so kNoRow stays as it is.
    event_rows[row] = first_events[owners[row]] + (row - runs.starts[owners[row]]);
  }
  ColumnBatch joined(std::make_shared<JoinedRows>(
      snapshot, Gather(runs.users, owners),
      Side{std::make_shared<ColumnBatch>(std::move(events)), std::move(event_rows)},
      Side{std::make_shared<ColumnBatch>(std::move(profiles)), Gather(user_profiles, owners)}));
  joined.set_users(std::move(runs));
  return joined;
}

}  // namespace quern
