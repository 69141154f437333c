#include "ingest/export.h"

#include <algorithm>
#include <cmath>

#include "base/datetime.h"
#include "base/json.h"
#include "ingest/cell_json.h"
#include "ingest/vendors/vendor.h"
#include "store/stored_snapshot.h"
#include "store/string_reader.h"

namespace quern {
namespace {

const StoredRows& AsStored(const Rows& rows) { return dynamic_cast<const StoredRows&>(rows); }

// Smaller numbers would be read as seconds.
constexpr int64_t kLeastMilliseconds = 100'000'000'000;

// For each row, as in ExportedRow.
struct Members {
  std::vector<std::string> properties;
  std::vector<std::string> reserved;
};

Members MembersOf(const StoredRows& rows, Table table, Indexes columns) {
  const StoredSnapshot& snapshot = rows.snapshot();
  Members members = {std::vector<std::string>(rows.size()), std::vector<std::string>(rows.size())};
  const std::vector<StoredColumn>& stored = snapshot.manifest().columns(table);
  const std::vector<Cells> all = rows.stored().ReadCells(columns);
  // Growing a row's text by steps would cost more than writing it.
  constexpr size_t kUsualValueBytes = 16;
  std::vector<size_t> sizes(rows.size());
  for (const Cells& cells : all) {
    const size_t each = stored[cells.column].info.name.size() + kUsualValueBytes;
    for (size_t cell = 0; cell < cells.size(); ++cell) {
      sizes[cells.row(cell)] += each + cells.text(cell).size();
    }
  }
  for (size_t row = 0; row < rows.size(); ++row) members.properties[row].reserve(sizes[row]);
  for (const Cells& cells : all) {
    const std::string& name = stored[cells.column].info.name;
    std::vector<std::string>& out =
        table == Table::kEvents && IsReservedProperty(name) ? members.reserved : members.properties;
    const std::string key = ',' + ToJson(Value::String(name)) + ':';
    const Dictionary* dictionary = snapshot.dictionary(table, cells.column);
    const std::function entry = [&](uint32_t number) { return dictionary->Text(number); };
    for (size_t cell = 0; cell < cells.size(); ++cell) {
      AppendCellJson(cells, cell, entry, out[cells.row(cell)] += key);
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

void ForEachExported(const Rows& rows, Table table,
                     const std::optional<std::vector<std::string>>& properties,
                     const std::function<void(const ExportedRow&)>& use) {
  const StoredRows& stored = AsStored(rows);
  Buffer<uint32_t> columns = PropertyColumns(stored);
  if (properties) {
    const std::vector<StoredColumn>& all = stored.snapshot().manifest().columns(table);
    std::erase_if(columns, [&](uint32_t column) {
      return std::ranges::find(*properties, all[column].info.name) == properties->end();
    });
  }
  const Members members = MembersOf(stored, table, columns);
  const std::vector<std::string_view> ids = IdTexts(stored, /*original=*/false);
  const std::vector<std::string_view> original_ids = IdTexts(stored, /*original=*/true);
  const bool events = table == Table::kEvents;
  const Vector names = events ? rows.Read(kNameColumn) : Vector();
  const Vector sampling = events ? rows.Read(kSamplingColumn) : Vector();
  const Buffer<double> times = UtcTimes(rows);
  for (size_t row = 0; row < rows.size(); ++row) {
    ExportedRow out = {ids[row], original_ids[row], members.properties[row], members.reserved[row]};
    if (events) {
      out.name = names.dictionary->Text(names.codes[row] - kFirstEntry);
      out.time = static_cast<int64_t>(times[row]);
      out.sampling_factor = sampling.numbers[row];
    }
    use(out);
  }
}

void AppendEventJson(const ExportedRow& event, const EventFormat& format, std::string& out) {
  AppendJsonString(event.name, out += R"({"event":)");
  if (event.sampling_factor != 1) {
    AppendJsonNumber(event.sampling_factor, out += R"(,"sampling_factor":)");
  }
  if (format.lossless && event.original_id != event.id) {
    AppendJsonString(event.original_id, out += fmt::format(R"(,"{}":)", kOriginalIdField));
  }
  if (!event.reserved.empty()) {
    out += fmt::format(R"(,"{}":{{{}}})", kReservedField, event.reserved.substr(1));
  }
  out += R"(,"properties":{"time":)";
  const auto time = static_cast<double>(event.time);
  if (format.lossless && std::abs(event.time) < kLeastMilliseconds) {
    AppendJsonString(FormatIso(event.time), out);
  } else {
    AppendJsonNumber(format.time_in_ms ? time : std::floor(time / 1000), out);
  }
  if (!event.id.empty()) AppendJsonString(event.id, out += R"(,"distinct_id":)");
  out.append(event.properties) += "}}";
}

void ExportEvents(const Rows& rows, const EventFormat& format,
                  const std::function<void(std::string_view)>& emit) {
  std::string line;
  ForEachExported(rows, Table::kEvents, {}, [&](const ExportedRow& event) {
    line.clear();
    AppendEventJson(event, format, line);
    emit(line);
  });
}

void AppendProfileJson(std::string_view id, std::string_view properties, std::string& out) {
  AppendJsonString(id, out += R"({"$distinct_id":)");
  out.append(R"(,"$properties":{)").append(properties, properties.empty() ? 0 : 1) += "}}";
}

void ExportProfiles(const Rows& rows, const std::optional<std::vector<std::string>>& properties,
                    const std::function<void(std::string_view)>& emit) {
  std::string line;
  ForEachExported(rows, Table::kPeople, properties, [&](const ExportedRow& profile) {
    line.clear();
    AppendProfileJson(profile.id, profile.properties, line);
    emit(line);
  });
}

}  // namespace quern
