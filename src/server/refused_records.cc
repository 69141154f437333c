#include "server/refused_records.h"

#include <absl/strings/str_replace.h>

#include "base/datetime.h"
#include "base/json.h"
#include "formats/json_reader.h"
#include "ingest/privacy.h"

namespace quern {

void KeepRefusedRecords(const ServiceOptions& options, std::string_view endpoint,
                        std::string_view payload, std::span<const FailedRecord> failed) {
  if (failed.empty()) return;
  std::vector<std::string_view> records;
  ForEachJsonItem(payload, [&](std::string_view record) { records.push_back(record); });
  // It may stand in for the token.
  const std::string secret = ToJson(Value::String(options.credentials.secret));
  // A record that cannot be read cannot be rid of personal details.
  const bool with_content = PrivacyRules(LocalFileSystem(), options.store).empty();
  std::string lines;
  for (const FailedRecord& record : failed) {
    if (record.field.ends_with("token")) continue;
    const std::string row = absl::StrReplaceAll(records[record.index], {{secret, "null"}});
    lines += ToJson(
        Value::MakeObject({{"endpoint", Value::String(std::string(endpoint))},
                           {"reason", Value::String(with_content ? record.message : record.field)},
                           {"row", with_content ? Value::String(row) : Value()}}));
    lines += '\n';
  }
  if (lines.empty()) return;

  const std::string path =
      fmt::format("{}/rejected-{}.jsonl", options.store, FormatDate(CurrentTime()));
  FileSystem& fs = LocalFileSystem();
  const std::unique_ptr<FileLock> lock = fs.Lock(options.store, LockMode::kExclusive);
  if (!fs.Status(path)) {
    fs.Create(path);
    fs.SyncDirectory(options.store);
  }
  const std::unique_ptr<WritableFile> file = fs.OpenToAppend(path);
  file->Append(lines);
  file->Sync();
}

}  // namespace quern
