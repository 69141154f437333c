#include <algorithm>

#include "exec/columns/kernels.h"
#include "exec/stages/reduction.h"
#include "exec/table_limit.h"
#include "store/indexes.h"
#include "store/lanes.h"

namespace quern {
namespace {

// The groups of one batch. They are numbered by user, then by first appearance.
struct UserGroups {
  Grouping grouping;
  Buffer<uint32_t> users;    // For each group, an index into UserRuns::users.
  Buffer<uint32_t> subkeys;  // For each group, its group in the table of the other key parts.
};

class UserGrouper {
 public:
  UserGrouper(Context& context, Reduction reduction, bool ordered)
      : reduction_(std::move(reduction)),
        ordered_(ordered),
        most_subkeys_(std::min(kMaxSubkeys, TableLimit(context.environment()))),
        user_column_(context.NewColumn(kStrings | kVaried, &context.snapshot().users())),
        key_columns_(reduction_.NewKeyColumns(context)) {}

  Shape shape() const {
    std::vector<Shape> parts = key_columns_;
    parts.insert(parts.begin(), user_column_);
    return reduction_.RowShape(std::move(parts));
  }

  ColumnBatch Apply(ColumnBatch batch) {
    const UserRuns runs = *batch.users();
    UserGroups groups = key_columns_.empty() ? UserGroups{Grouping::ByRanges(runs.starts),
                                                          Sequence(runs.users.size())}
                                             : Subdivide(batch, runs);
    const Buffer<uint32_t> order =
        ordered_ && table_ ? KeyOrder(groups, runs.users.size()) : Sequence(groups.users.size());

    ColumnBatch rows(order.size());
    Vector users{Buffer<uint32_t>(order.size()), {}, user_column_.dictionary};
    for (size_t row = 0; row < order.size(); ++row) {
      users.codes[row] = std::max<uint32_t>(runs.users[groups.users[order[row]]], kNullCode);
    }
    rows.Set(user_column_.column, std::move(users));
    if (table_) {
      std::vector<Vector> keys = table_->Keys(Gather(groups.subkeys, order));
      for (size_t i = 0; i < keys.size(); ++i) rows.Set(key_columns_[i].column, std::move(keys[i]));
    }
    for (const Reduction::Entry& reducer : reduction_.reducers) {
      reducer.aggregate->Clear();
      reducer.aggregate->Add(batch, groups.grouping);
      reducer.aggregate->Finish(order, rows);
    }
    return rows;
  }

 private:
  // The table serves every batch, since its numbers never show, but near-unique keys would fill it.
  static constexpr uint64_t kMaxSubkeys = 1 << 18;

  UserGroups Subdivide(ColumnBatch& batch, const UserRuns& runs) {
    // If a key is refused, the table is left half changed.
    std::unique_ptr<GroupTable> table = std::move(table_);
    if (!table || table->count() > most_subkeys_) {
      table = std::make_unique<GroupTable>(reduction_.keys);
    }
    Buffer<uint32_t> origins;
    Buffer<uint32_t> ids = table->Assign(batch, origins);
    table_ = std::move(table);
    Buffer<uint32_t> starts = runs.starts;
    if (!origins.empty()) {
      for (uint32_t& start : starts)
        start = std::ranges::lower_bound(origins, start) - origins.begin();
    }
    return Number(ids, starts);
  }

  // Works on stretches of rows with one user and one subkey, which are long for keys of time.
  UserGroups Number(Indexes ids, Indexes user_starts) {
    Buffer<uint8_t> changes = MarkChanges(ids);
    for (const uint32_t start : user_starts) changes[start] = 2;
    Buffer<uint32_t> stretches = MarkedPositions(changes);

    latest_.resize(table_->count(), {kNoRow, 0});
    Buffer<uint32_t> users(stretches.size() - 1);
    Buffer<uint32_t> subkeys(users.size());
    Latest* const latest = latest_.data();
    bool repeats = false;
    for (uint32_t stretch = 0, user = kNoRow; stretch < users.size(); ++stretch) {
      const uint32_t row = stretches[stretch];
      users[stretch] = user += changes[row] / 2;
      subkeys[stretch] = ids[row];
      repeats |= std::exchange(latest[ids[row]].user, user) == user;
    }
    Forget(subkeys);
    if (!repeats)
      return {Grouping::ByRanges(std::move(stretches)), std::move(users), std::move(subkeys)};

    Buffer<uint32_t> groups(users.size());
    uint32_t count = 0;
    // Whether a stretch opens a group is unpredictable, so this loop has no branch.
    for (uint32_t stretch = 0; stretch < groups.size(); ++stretch) {
      const uint32_t user = users[count] = users[stretch];
      Latest& last = latest[subkeys[count] = subkeys[stretch]];
      const uint32_t fresh = last.user != user ? 1 : 0;
      groups[stretch] = last.group + ((count - last.group) & -fresh);
      last = {user, groups[stretch]};
      count += fresh;
    }
    users.resize(count);
    subkeys.resize(count);
    Forget(subkeys);
    return {Grouping::ByIds(Gather(groups, RangeNumbers(stretches)), count), std::move(users),
            std::move(subkeys)};
  }

  void Forget(Indexes subkeys) {
    if (subkeys.size() > latest_.size()) {
      std::ranges::fill(latest_, Latest{kNoRow, 0});
    } else {
      for (const uint32_t subkey : subkeys) latest_[subkey].user = kNoRow;
    }
  }

  // Sorts by subkey, ranking each distinct one once, and then stably by user.
  Buffer<uint32_t> KeyOrder(const UserGroups& groups, uint32_t user_count) const {
    Grouping by_subkey = Grouping::ByIds(groups.subkeys, table_->count());
    const Runs& runs = by_subkey.runs();
    Buffer<uint32_t> sorted;
    Buffer<uint32_t> users;
    for (const uint32_t run : table_->Order(runs.groups)) {
      for (uint32_t i = runs.starts[run]; i < runs.starts[run + 1]; ++i) {
        sorted.push_back(runs.rows.empty() ? i : runs.rows[i]);
        users.push_back(groups.users[sorted.back()]);
      }
    }
    Buffer<uint32_t> order;
    SortByKey(users, user_count, order);
    return Gather(sorted, order);
  }

  // For a subkey: the last user of this batch who had it, and their group.
  struct Latest {
    uint32_t user;
    uint32_t group;
  };

  Reduction reduction_;
  bool ordered_;
  uint64_t most_subkeys_;
  Shape user_column_;
  std::vector<Shape> key_columns_;
  std::unique_ptr<GroupTable> table_;
  std::vector<Latest> latest_;
};

}  // namespace

Transform MakeUserGrouper(Context& context, Reduction reduction, bool ordered, Shape& output) {
  auto grouper = std::make_shared<UserGrouper>(context, std::move(reduction), ordered);
  output = grouper->shape();
  return [grouper](ColumnBatch& batch) { batch = grouper->Apply(std::move(batch)); };
}

}  // namespace quern
