#include "store/overview.h"

#include <algorithm>

#include "base/datetime.h"
#include "store/stored_snapshot.h"

namespace quern {
namespace {

void ForEachBatch(const Snapshot& snapshot, Table table,
                  const std::function<void(const Rows&)>& use) {
  const Scan scan = {.table = table};
  for (const Split& split : snapshot.Splits(scan)) {
    const std::unique_ptr<Cursor> cursor = snapshot.Read(scan, split);
    while (const std::optional<RowBatch> batch = cursor->Next()) {
      if (batch->rows->size() > 0) use(*batch->rows);
    }
  }
}

std::vector<ColumnInfo> ByCount(std::vector<ColumnInfo> properties) {
  std::erase_if(properties, [](const ColumnInfo& info) { return info.count() == 0; });
  std::ranges::stable_sort(properties, std::greater(), &ColumnInfo::count);
  return properties;
}

void CountEvents(const Snapshot& snapshot, Overview& overview) {
  const Dictionary& names = *snapshot.dictionary(Table::kEvents, kNameColumn);
  std::vector<uint64_t> counts(names.size());
  std::vector<uint8_t> active(kFirstEntry + snapshot.users().size());
  ForEachBatch(snapshot, Table::kEvents, [&](const Rows& rows) {
    for (const uint32_t code : rows.Read(kNameColumn).codes) ++counts[code - kFirstEntry];
    for (const uint32_t code : rows.Read(kUserColumn).codes) active[code] = 1;
    const auto [least, most] = std::ranges::minmax(rows.Read(kTimeColumn).numbers);
    const auto first = static_cast<int64_t>(least);
    const auto last = static_cast<int64_t>(most);
    overview.first_time = std::min(overview.first_time.value_or(first), first);
    overview.last_time = std::max(overview.last_time.value_or(last), last);
  });
  overview.events = snapshot.rows(Table::kEvents);
  overview.users = std::count(active.begin() + kFirstEntry, active.end(), 1);
  for (uint32_t entry = 0; entry < names.size(); ++entry) {
    if (counts[entry] > 0) overview.event_names.emplace_back(names.Text(entry), counts[entry]);
  }
  std::ranges::stable_sort(overview.event_names, std::greater(),
                           [](const auto& name) { return name.second; });
}

Value Time(std::optional<int64_t> time) {
  return time ? Value::String(FormatDateTime(*time)) : Value::Null();
}

Value PropertyRows(const std::vector<ColumnInfo>& properties) {
  Value::Array rows;
  for (const ColumnInfo& info : properties) {
    Value::Object types = {
        {"string", Value::Number(info.strings)},   {"number", Value::Number(info.numbers)},
        {"boolean", Value::Number(info.booleans)}, {"date", Value::Number(info.dates)},
        {"nested", Value::Number(info.nested)},    {"null", Value::Number(info.nulls)}};
    std::erase_if(types, [](const auto& type) { return type.second.number() == 0; });
    rows.push_back(Value::MakeObject({{"name", Value::String(info.name)},
                                      {"count", Value::Number(info.count())},
                                      {"types", Value::MakeObject(std::move(types))}}));
  }
  return Value::MakeArray(std::move(rows));
}

}  // namespace

Value Overview::ToValue() const {
  Value::Array names;
  for (const auto& [name, count] : event_names) {
    names.push_back(
        Value::MakeObject({{"name", Value::String(name)}, {"count", Value::Number(count)}}));
  }
  return Value::MakeObject({{"events", Value::Number(events)},
                            {"users", Value::Number(users)},
                            {"profiles", Value::Number(profiles)},
                            {"first_time", Time(first_time)},
                            {"last_time", Time(last_time)},
                            {"timezone", Value::String(timezone)},
                            {"merges_ids", Value::Bool(merges_ids)},
                            {"bytes", Value::Number(bytes)},
                            {"event_names", Value::MakeArray(std::move(names))},
                            {"event_properties", PropertyRows(event_properties)},
                            {"profile_properties", PropertyRows(profile_properties)}});
}

Overview Survey(FileSystem& fs, const std::string& directory) {
  const StoredSnapshot snapshot(Version::Require({fs, directory}));
  Overview overview = {snapshot.manifest().timezone, snapshot.manifest().merge_ids};
  for (const std::string& name : fs.List(directory)) {
    overview.bytes += fs.Status(directory + '/' + name).value_or(FileStatus()).size;
  }
  CountEvents(snapshot, overview);
  ForEachBatch(snapshot, Table::kPeople,
               [&](const Rows& rows) { overview.profiles += rows.size(); });
  overview.event_properties = ByCount(snapshot.properties(Table::kEvents));
  overview.profile_properties = ByCount(snapshot.properties(Table::kPeople));
  return overview;
}

}  // namespace quern
