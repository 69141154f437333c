#include "files/record_columns.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"

namespace quern {

bool NamesAllItReads(const Usage& usage) {
  return !usage.whole && !usage.computed_members && usage.whole_from == Usage::kNone &&
         std::ranges::none_of(usage.members | std::views::keys, IsInherited);
}

Shape RecordColumns::Add(int holds) {
  Shape column = context_.NewColumn(holds);
  ids_.push_back(column.column);
  return column;
}

Shape RecordColumns::AddFields(const Usage& usage,
                               const std::function<std::vector<std::string>()>& all, int holds,
                               const std::optional<std::string>& file_field) {
  const auto named = usage.members | std::views::keys;
  std::vector<std::pair<std::string, Shape>> fields;
  for (const std::string& name :
       NamesAllItReads(usage) ? std::vector(named.begin(), named.end()) : all()) {
    if (name == file_field || !by_name_.emplace(name, size()).second) continue;
    names_.push_back(name);
    fields.emplace_back(name, Add(holds));
  }
  if (file_field) fields.emplace_back(*file_field, AddFileName());
  return Shape::Object(std::move(fields));
}

Shape RecordColumns::AddFileName() {
  Shape column = context_.NewColumn(kStrings | kLooseStrings);
  file_id_ = column.column;
  return column;
}

std::optional<size_t> RecordColumns::Find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::nullopt : std::optional(found->second);
}

void RecordColumns::Start(size_t rows) {
  constexpr uint64_t kMostMemory = 256 << 20;
  while (builders_.size() < size()) {
    builders_.emplace_back(std::min(context_.environment().memory / 4, kMostMemory) / size());
  }
  for (ColumnBuilder& builder : builders_) builder.Start(rows);
}

bool RecordColumns::Send(size_t rows, const std::string& file, const TakeBatch& take) {
  if (rows == 0) return true;
  ColumnBatch batch(rows);
  for (size_t i = 0; i < size(); ++i) batch.Set(ids_[i], builders_[i].Finish(rows));
  if (file_id_) batch.Set(*file_id_, Vector::Constant(Value::String(file), rows));
  count_ += rows;
  return take(std::move(batch));
}

bool RecordColumns::SendAll(size_t rows, const std::string& file, const TakeBatch& take,
                            const std::function<void(size_t first, size_t count)>& fill) {
  for (size_t first = 0; first < rows; first += batch_rows()) {
    const size_t count = std::min(rows - first, batch_rows());
    Start(count);
    fill(first, count);
    if (!Send(count, file, take)) return false;
  }
  return true;
}

}  // namespace quern
