#include "exec/columns/column_batch.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "exec/columns/kernels.h"
#include "store/indexes.h"

namespace quern {

const Vector& ColumnBatch::Column(uint32_t column) {
  const auto found = std::ranges::find(entries_, column, &Entry::column);
  if (found != entries_.end()) return *found->vector;
  Check(stored_ != nullptr, "a column is computed before it is read");
  entries_.push_back({column, false, std::make_shared<const Vector>(stored_->Read(column))});
  return *entries_.back().vector;
}

void ColumnBatch::Set(uint32_t column, Vector vector) {
  entries_.push_back({column, true, std::make_shared<const Vector>(std::move(vector))});
}

ColumnBatch ColumnBatch::Select(Indexes rows) const {
  ColumnBatch selected(rows.size());
  if (stored_) selected.stored_ = stored_->Select(rows);
  for (const Entry& entry : entries_) {
    if (entry.computed) selected.Set(entry.column, entry.vector->Take(rows));
  }
  return selected;
}

ColumnBatch ColumnBatch::Keep(Indexes rows) const {
  if (rows.size() == size_) return *this;
  ColumnBatch kept = Select(rows);
  if (!users_) return kept;
  // Users have few rows each, so these loops avoid a branch that would mispredict for every user.
  Buffer<uint32_t> before(size_ + 1, 0);
  for (const uint32_t row : rows) before[row + 1] = 1;
  std::inclusive_scan(before.begin(), before.end(), before.begin());
  UserRuns runs = *users_;
  size_t count = 0;
  for (size_t user = 0; user < users_->users.size(); ++user) {
    runs.users[count] = users_->users[user];
    runs.starts[count + 1] = before[users_->starts[user + 1]];
    count += runs.starts[count + 1] > before[users_->starts[user]] ? 1 : 0;
  }
  runs.users.resize(count);
  runs.starts.resize(count + 1);
  kept.set_users(std::move(runs));
  return kept;
}

Vector TakeFromTable(const Vector& table, Indexes rows) {
  Vector taken{Buffer<uint32_t>(table.codes.empty() ? 0 : rows.size()), Gather(table.numbers, rows),
               table.dictionary, table.extras};
  if (!table.codes.empty()) LookUp(table.codes, rows, taken.codes.data());
  return taken;
}

Vector TakeOrUndefined(const Vector& vector, Indexes rows) {
  Vector taken{Buffer<uint32_t>(rows.size()), {}, vector.dictionary, vector.extras, vector.script};
  for (size_t i = 0; i < rows.size(); ++i) {
    // Index 0 of a ScriptArray is undefined too.
    taken.codes[i] = rows[i] == kNoRow ? kUndefinedCode : vector.code(rows[i]);
  }
  if (vector.numbers.empty()) return taken;
  taken.numbers.resize(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    taken.numbers[i] = vector.numbers[rows[i] == kNoRow ? 0 : rows[i]];
  }
  return taken;
}

Vector Presence(Indexes rows) {
  Vector present{Buffer<uint32_t>(rows.size())};
  std::ranges::transform(rows, present.codes.begin(),
                         [](uint32_t row) { return row == kNoRow ? kFalseCode : kTrueCode; });
  return present;
}

bool HasNested(const Vector& vector) {
  if (!vector.extras) return false;
  const std::vector<Value>& values = vector.extras->values;
  if (values.size() <= vector.size()) return std::ranges::any_of(values, &Value::nested);
  const uint32_t first = vector.first_extra();
  return std::ranges::any_of(
      vector.codes, [&](uint32_t code) { return code >= first && values[code - first].nested(); });
}

}  // namespace quern
