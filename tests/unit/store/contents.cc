#include "unit/store/contents.h"

#include <gtest/gtest.h>

#include <map>

#include "base/json.h"
#include "ingest/export.h"

namespace quern {
namespace {

void ForEachBatch(const Snapshot& snapshot, const Scan& scan,
                  const std::function<void(const Rows&)>& use) {
  for (const Split& split : snapshot.Splits(scan)) {
    const std::unique_ptr<Cursor> cursor = snapshot.Read(scan, split);
    while (const std::optional<RowBatch> batch = cursor->Next()) use(*batch->rows);
  }
}

std::string Bare(const Value& value) { return value.is(Value::Kind::kString) ? value.text() : "-"; }

}  // namespace

std::string Sample(const std::string& name) {
  return std::string(LocalFileSystem().Map(QUERN_SOURCE_DIR "/tests/samples/" + name)->bytes());
}

Lines Heads(Lines lines, int words) {
  for (std::string& line : lines) {
    size_t end = 0;
    for (int i = 0; i < words && end != std::string::npos; ++i) end = line.find(' ', end + 1);
    line = line.substr(0, end);
  }
  return lines;
}

std::string RawEvent(std::string_view name, std::string_view id, int64_t time,
                     std::string_view more) {
  return fmt::format(R"({{"event":"{}","properties":{{"time":{},"distinct_id":"{}"{}{}}}}})", name,
                     time, id, more.empty() ? "" : ",", more) +
         '\n';
}

ImportSummary ImportTexts(FakeDisk& disk, const Lines& texts, ImportOptions options) {
  Lines paths;
  for (const std::string& text : texts) {
    disk.Put(paths.emplace_back(fmt::format("file{}", paths.size() + 1)), text);
  }
  if (options.threads == 0) options.threads = 1;
  if (options.memory == 0) options.memory = 4 << 20;
  return Import(disk, kStore, paths, options);
}

Lines Describe(const Snapshot& snapshot, Table table, const Rows& rows) {
  const Vector users = rows.Read(kUserColumn);
  const Vector names = rows.Read(kNameColumn);
  const Vector times = rows.Read(kTimeColumn);
  Lines lines;
  for (uint32_t row = 0; row < rows.size(); ++row) {
    lines.push_back(
        fmt::format("{} {} {}", Bare(users.At(row)), Bare(names.At(row)), ToJson(times.At(row))));
  }
  std::map<std::string, uint32_t> columns;
  for (const ColumnInfo& info : snapshot.properties(table)) {
    columns[info.name] = kFirstProperty + *snapshot.FindProperty(table, info.name);
  }
  for (const auto& [name, column] : columns) {
    const Vector values = rows.Read(column);
    for (uint32_t row = 0; row < rows.size(); ++row) {
      const Value value = values.At(row);
      if (value.is(Value::Kind::kUndefined)) continue;
      lines[row] +=
          fmt::format(" {}={}{}", name, value.is(Value::Kind::kDate) ? "@" : "", ToJson(value));
    }
  }
  return lines;
}

Lines ScanAll(const Snapshot& snapshot, const Scan& scan) {
  Lines all;
  ForEachBatch(snapshot, scan, [&](const Rows& rows) {
    std::ranges::move(Describe(snapshot, scan.table, rows), std::back_inserter(all));
  });
  return all;
}

Lines Events(FileSystem& fs, const std::string& directory) {
  return ScanAll(*Snapshot::Open(fs, directory), {.by_user = true});
}

Lines People(FileSystem& fs, const std::string& directory) {
  return ScanAll(*Snapshot::Open(fs, directory), {.table = Table::kPeople});
}

Lines Exported(FileSystem& fs, const std::string& directory) {
  Lines lines;
  if (!fs.Status(directory + "/current")) return lines;
  const auto snapshot = Snapshot::Open(fs, directory);
  const auto add = [&](std::string_view line) { lines.emplace_back(line); };
  ForEachBatch(*snapshot, {.by_user = true},
               [&](const Rows& rows) { ExportEvents(rows, {.time_in_ms = true}, add); });
  ForEachBatch(*snapshot, {.table = Table::kPeople},
               [&](const Rows& rows) { ExportProfiles(rows, {}, add); });
  return lines;
}

std::string ErrorOf(ErrorCode code, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), code) << error.what();
    return error.what();
  }
  return "no error";
}

}  // namespace quern
