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

  RecordCells ReadRecords(Indexes columns) const {
    RecordCells found = records->ReadRecords(columns);
    if (!rows) return found;
    for (Buffer<uint32_t>* edges : {&found.begins, &found.ends}) {
      Buffer<uint32_t> placed = *rows;
      for (uint32_t& item : placed) item = item == kNoRow ? 0 : (*edges)[item];
      *edges = std::move(placed);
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

  RecordCells ReadRecords(Indexes columns) const override {
    if (columns[0] < kProfileColumns) return events_.ReadRecords(columns);
    Buffer<uint32_t> own(columns.begin(), columns.end());
    for (uint32_t& column : own) column -= kProfileColumns;
    return users_->profiles.Select(owners_).ReadRecords(own);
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

// Gives a row to each of `users` that has none. Returns each row's old place or kNoRow, unless
// there are no new ones.
std::optional<Buffer<uint32_t>> AddLoneUsers(Indexes users, UserRuns& runs) {
  UserRuns all{{}, {0}};
  std::ranges::set_union(runs.users, users, std::back_inserter(all.users));
  if (all.users.size() == runs.users.size()) return std::nullopt;
  Buffer<uint32_t> shifts(all.users.size());
  for (size_t user = 0, old = 0; user < shifts.size(); ++user) {
    const bool had_rows = old < runs.users.size() && runs.users[old] == all.users[user];
    shifts[user] = (had_rows ? runs.starts[old] : kNoRow) - all.starts.back();
    all.starts.push_back(all.starts.back() +
                         (had_rows ? runs.starts[old + 1] - runs.starts[old] : 1));
    old += had_rows ? 1 : 0;
  }
  runs = std::move(all);
  Buffer<uint32_t> rows = Gather(shifts, RangeNumbers(runs.starts));
  for (uint32_t row = 0; row < rows.size(); ++row) rows[row] += row;
  return rows;
}

// The place of each of `users` among `others`, or kNoRow. Both ascend.
Buffer<uint32_t> FindUsers(Indexes users, Indexes others) {
  if (users.empty()) return {};
  Buffer<uint32_t> places(users.back() - users.front() + 1, kNoRow);
  for (uint32_t place = 0; place < others.size(); ++place) {
    const uint32_t offset = others[place] - users.front();
    if (offset < places.size()) places[offset] = place;
  }
  Buffer<uint32_t> found(users.size());
  for (size_t i = 0; i < users.size(); ++i) found[i] = places[users[i] - users.front()];
  return found;
}

}  // namespace

Expression OncePerUser(Expression pure) {
  return [pure = std::move(pure)](ColumnBatch& batch) {
    const Indexes starts = batch.users()->starts;
    ColumnBatch firsts = batch.Select(starts.first(starts.size() - 1));
    return TakeFromTable(pure(firsts), RangeNumbers(starts));
  };
}

ColumnBatch Join(const Snapshot& snapshot, ColumnBatch events, ColumnBatch profiles,
                 bool lone_profiles) {
  const Indexes profiled = profiles.size() > 0 ? profiles.Column(kUserColumn).codes : Indexes();
  UserRuns runs = *events.users();
  Side event_side{std::make_shared<ColumnBatch>(std::move(events))};
  if (lone_profiles) event_side.rows = AddLoneUsers(profiled, runs);
  Buffer<uint32_t> user_profiles = FindUsers(runs.users, profiled);
  Buffer<uint32_t> owners = RangeNumbers(runs.starts);
  auto users = std::make_shared<JoinedUsers>(JoinedUsers{
      runs.users, {std::make_shared<ColumnBatch>(std::move(profiles)), std::move(user_profiles)}});
  ColumnBatch joined(std::make_shared<JoinedRows>(snapshot, std::move(users), std::move(owners),
                                                  std::move(event_side)));
  joined.set_users(std::move(runs));
  return joined;
}

}  // namespace quern
