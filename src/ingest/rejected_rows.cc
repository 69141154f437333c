#include "ingest/rejected_rows.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <random>

#include "base/datetime.h"
#include "base/json.h"
#include "store/small_file.h"

namespace quern {
namespace {

constexpr std::string_view kPrefix = "rejected-";

// `use` returns whether to go on.
void ForEachRejection(std::span<const StagedFile> files,
                      const std::function<bool(const std::string&, const Rejection&)>& use) {
  for (const StagedFile& file : files) {
    for (const auto& [lines_before, list] : file.rejections) {
      const auto rejections = list.Get();
      for (Rejection rejection : *rejections) {
        if (rejection.line != 0) rejection.line += lines_before;
        if (!use(file.name, rejection)) return;
      }
    }
  }
}

bool HasWord(std::string_view text, std::string_view word) {
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || !absl::ascii_isalnum(text[at - 1]) || (at > 1 && text[at - 2] == '\\')) &&
        (end == text.size() || !absl::ascii_isalnum(text[end]))) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::vector<std::string> FirstRejections(std::span<const StagedFile> files, size_t count) {
  std::vector<std::string> texts;
  ForEachRejection(files, [&](const std::string& file, const Rejection& rejection) {
    const std::string line = rejection.line == 0 ? "" : fmt::format(", line {}", rejection.line);
    texts.push_back(fmt::format("{}{}: {}", file, line, rejection.reason));
    return texts.size() < count;
  });
  return texts;
}

std::string NewRejectedRowsPath(const StoreDirectory& directory) {
  std::string time = FormatDateTime(CurrentTime());
  std::erase(time, ':');
  return fmt::format("{}/{}{}-{:04x}.jsonl", directory.path(), kPrefix, time,
                     std::random_device()() & 0xFFFF);
}

void WriteRejectedRows(FileSystem& fs, const std::string& path, std::span<const StagedFile> files,
                       bool with_content) {
  const std::unique_ptr<WritableFile> out = fs.Create(path);
  std::string lines;
  ForEachRejection(files, [&](const std::string& file, const Rejection& rejection) {
    AppendJsonString(file, lines += R"({"file":)");
    if (rejection.line != 0) lines += fmt::format(R"(,"line":{})", rejection.line);
    if (with_content) {
      AppendJsonString(rejection.reason, lines += R"(,"reason":)");
      AppendJsonString(rejection.row, lines += R"(,"row":)");
    }
    lines += "}\n";
    if (lines.size() > 1 << 20) out->Append(std::exchange(lines, {}));
    return true;
  });
  out->Append(lines);
  out->Sync();
}

void EraseRejectedRows(const StoreDirectory& directory, std::span<const std::string> ids) {
  FileSystem& fs = directory.fs();
  // The server appends to such files.
  const std::unique_ptr<FileLock> lock = fs.Lock(directory.path(), LockMode::kExclusive);
  for (const std::string& name : fs.List(directory.path())) {
    if (!name.starts_with(kPrefix)) continue;
    const std::string path = directory.path() + '/' + name;
    const std::unique_ptr<MappedFile> old = fs.Map(path);
    std::string kept;
    for (const std::string_view line : absl::StrSplit(old->bytes(), '\n', absl::SkipEmpty())) {
      const std::string_view content =
          line.substr(std::min(line.find(R"("reason":)"), line.size()));
      const bool theirs = std::ranges::any_of(ids, [&](const std::string& id) {
        const std::string json = ToJson(Value::String(id));
        return HasWord(content, std::string_view(json).substr(1, json.size() - 2));
      });
      if (!theirs) kept.append(line) += '\n';
    }
    if (kept.size() != old->bytes().size()) ReplaceFile(fs, path, kept);
  }
  fs.SyncDirectory(directory.path());
}

}  // namespace quern
