#include "ingest/export.h"

#include <algorithm>
#include <cmath>

#include "base/json.h"
#include "ingest/cell_json.h"
#include "store/stored_snapshot.h"
#include "store/string_reader.h"

namespace quern {
namespace {

const StoredRows& AsStored(const Rows& rows) { return dynamic_cast<const StoredRows&>(rows); }

// For each row, `,"name":value` for each of its properties.
std::vector<std::string> Members(const StoredRows& rows, Table table, Indexes columns) {
  const StoredSnapshot& snapshot = rows.snapshot();
  std::vector<std::string> members(rows.size());
  for (const Cells& cells : rows.stored().ReadCells(columns)) {
    std::string name = snapshot.manifest().columns(table)[cells.column].info.name;
    // A plain file's column may have a name that means something else in this format.
    if (table == Table::kEvents && (name == "time" || name == "distinct_id" || name == "token")) {
      name.insert(0, "_");
    }
    const std::string key = ',' + ToJson(Value::String(name)) + ':';
    const Dictionary* dictionary = snapshot.dictionary(table, cells.column);
    const std::function entry = [&](uint32_t number) { return dictionary->Text(number); };
    for (size_t cell = 0; cell < cells.size(); ++cell) {
      AppendCellJson(cells, cell, entry, members[cells.row(cell)] += key);
    }
  }
  return members;
}

Buffer<uint32_t> PropertyColumns(const StoredRows& rows) {
  Buffer<uint32_t> columns = rows.stored().Columns();
  std::erase_if(columns, [](uint32_t column) { return column < kFirstProperty; });
  return columns;
}

std::vector<std::string_view> IdTexts(const StoredRows& rows, bool original) {
  const StoredSnapshot& snapshot = rows.snapshot();
  const StringReader texts(snapshot.files(), snapshot.manifest().ids());
  const Indexes codes = original ? Indexes() : snapshot.ranking().codes();
  std::vector<std::string_view> ids;
  for (const uint32_t id : rows.stored().Ids(codes)) {
    ids.push_back(id == kNoId ? ""
                  : original  ? texts[id - 1]
                              : snapshot.users().Text(id - kFirstEntry));
  }
  return ids;
}

}  // namespace

Buffer<double> UtcTimes(const Rows& rows) {
  Buffer<double> times = AsStored(rows).stored().Times();
  const Buffer<double> offsets = AsStored(rows).stored().Offsets();
  for (size_t row = 0; row < times.size(); ++row) times[row] -= offsets[row] * 1000;
  return times;
}

void ExportEvents(const Rows& rows, const EventFormat& format,
                  const std::function<void(std::string_view)>& emit) {
  const StoredRows& stored = AsStored(rows);
  const Vector names = rows.Read(kNameColumn);
  const Vector sampling = rows.Read(kSamplingColumn);
  const Buffer<double> times = UtcTimes(rows);
  const std::vector<std::string_view> ids = IdTexts(stored, format.original_ids);
  const std::vector<std::string> members = Members(stored, Table::kEvents, PropertyColumns(stored));
  std::string line;
  for (size_t row = 0; row < rows.size(); ++row) {
    line = R"({"event":)";
    AppendJsonString(names.dictionary->Text(names.codes[row] - kFirstEntry), line);
    if (sampling.numbers[row] != 1) {
      AppendJsonNumber(sampling.numbers[row], line += R"(,"sampling_factor":)");
    }
    line += R"(,"properties":{"time":)";
    AppendJsonNumber(format.time_in_ms ? times[row] : std::floor(times[row] / 1000), line);
    if (!ids[row].empty()) AppendJsonString(ids[row], line += R"(,"distinct_id":)");
    emit(line.append(members[row]).append("}}"));
  }
}

void ExportProfiles(const Rows& rows, const std::optional<std::vector<std::string>>& properties,
                    const std::function<void(std::string_view)>& emit) {
  const StoredRows& stored = AsStored(rows);
  Buffer<uint32_t> columns = PropertyColumns(stored);
  if (properties) {
    const std::vector<StoredColumn>& all = stored.snapshot().manifest().columns(Table::kPeople);
    std::erase_if(columns, [&](uint32_t column) {
      return std::ranges::find(*properties, all[column].info.name) == properties->end();
    });
  }
  const std::vector<std::string_view> ids = IdTexts(stored, /*original=*/false);
  const std::vector<std::string> members = Members(stored, Table::kPeople, columns);
  std::string line;
  for (size_t row = 0; row < rows.size(); ++row) {
    AppendJsonString(ids[row], line = R"({"$distinct_id":)");
    emit(line.append(R"(,"$properties":{)").append(members[row], members[row].empty() ? 0 : 1) +=
         "}}");
  }
}

}  // namespace quern
