#include "exec/stages/join.h"

#include <algorithm>
#include <optional>

#include "exec/aggregates/grouping.h"

namespace quern {
namespace {

// One side of some joined rows.
struct Side {
  std::shared_ptr<ColumnBatch> records;
  // For each row, its record or kNoRow. Unset if the records are the rows.
  std::optional<Buffer<uint32_t>> rows;

  Side Select(Indexes positions) const {
    if (rows) return {records, Gather(*rows, positions)};
    return {std::make_shared<ColumnBatch>(records->Select(positions))};
  }

  Vector Present() const {
    return rows ? Presence(*rows) : Vector::Constant(Value::Bool(true), records->size());
  }

  Vector Read(uint32_t column, const Dictionary* dictionary) const {
    if (!rows) return records->Column(column);
    if (records->size() > 0) return TakeOrUndefined(records->Column(column), *rows);
    return {Buffer<uint32_t>(rows->size(), kUndefinedCode), {}, dictionary};
  }

  std::vector<SparseColumn> ReadSparse(Indexes columns, uint32_t base) const {
    if (!rows) return records->ReadSparse(columns);
    Buffer<uint32_t> present = AllRows(rows->size());
    std::erase_if(present, [&](uint32_t position) { return (*rows)[position] == kNoRow; });
    if (present.empty()) return {};
    Buffer<uint32_t> own(columns.begin(), columns.end());
    for (uint32_t& column : own) column -= base;
    std::vector<SparseColumn> found = records->Select(Gather(*rows, present)).ReadSparse(own);
    for (SparseColumn& column : found) {
      column.column += base;
      column.rows = Gather(present, column.rows);
    }
    return found;
  }
};

// The users of a joined batch, with a row for each.
struct JoinedUsers {
  Buffer<uint32_t> codes;
  Side profiles;
};

class JoinedRows : public Rows {
 public:
  // `owners` has each row's place in `users`.
  JoinedRows(const Snapshot& snapshot, std::shared_ptr<const JoinedUsers> users,
             Buffer<uint32_t> owners, Side events)
      : snapshot_(snapshot),
        users_(std::move(users)),
        owners_(std::move(owners)),
        events_(std::move(events)) {}

  uint32_t size() const override { return owners_.size(); }

  Vector Read(uint32_t column) const override {
    if (IsPerUserColumn(column)) return TakeFromTable(ReadUsers(column), owners_);
    if (column == kHasEventColumn) return events_.Present();
    const bool stored = column < Context::kFirstComputedColumn;
    return events_.Read(column, stored ? snapshot_.dictionary(Table::kEvents, column) : nullptr);
  }

  std::vector<SparseColumn> ReadSparse(Indexes columns) const override {
    if (columns[0] < kProfileColumns) return events_.ReadSparse(columns, 0);
    return users_->profiles.Select(owners_).ReadSparse(columns, kProfileColumns);
  }

  std::unique_ptr<Rows> Select(Indexes positions) const override {
    return std::make_unique<JoinedRows>(snapshot_, users_, Gather(owners_, positions),
                                        events_.Select(positions));
  }

 private:
  Vector ReadUsers(uint32_t column) const {
    if (column == kJoinUserColumn) return {users_->codes, {}, &snapshot_.users()};
    if (column == kHasProfileColumn) return users_->profiles.Present();
    const uint32_t own = column - kProfileColumns;
    return users_->profiles.Read(own, snapshot_.dictionary(Table::kPeople, own));
  }

  const Snapshot& snapshot_;
  std::shared_ptr<const JoinedUsers> users_;
  Buffer<uint32_t> owners_;
  Side events_;
};

}  // namespace

Expression OncePerUser(Expression pure) {
  return [pure = std::move(pure)](ColumnBatch& batch) {
    const Indexes starts = batch.users()->starts;
    ColumnBatch firsts = batch.Select(starts.first(starts.size() - 1));
    return TakeFromTable(pure(firsts), RangeNumbers(starts));
  };
}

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

  Buffer<uint32_t> owners = RangeNumbers(runs.starts);
  const bool all_have_events = std::ranges::count(first_events, kNoRow) == 0;
  Side event_side{std::make_shared<ColumnBatch>(std::move(events))};
  if (!all_have_events || owners.size() != event_side.records->size()) {
    // A user without events has one row, which this leaves at kNoRow.
    for (size_t user = 0; user < first_events.size(); ++user)
      first_events[user] -= runs.starts[user];
    Buffer<uint32_t> rows = Gather(first_events, owners);
    for (uint32_t row = 0; row < rows.size(); ++row) rows[row] += row;
    if (all_have_events) {
      event_side = event_side.Select(rows);
    } else {
      event_side.rows = std::move(rows);
    }
  }
  auto users = std::make_shared<JoinedUsers>(JoinedUsers{
      runs.users, {std::make_shared<ColumnBatch>(std::move(profiles)), std::move(user_profiles)}});
  ColumnBatch joined(std::make_shared<JoinedRows>(snapshot, std::move(users), std::move(owners),
                                                  std::move(event_side)));
  joined.set_users(std::move(runs));
  return joined;
}

}  // namespace quern
