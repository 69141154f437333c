#include "files/format_choice.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/error.h"
#include "files/json_items.h"
#include "formats/parquet.h"

namespace quern {
namespace {

// Empty if the name does not tell.
std::string_view FormatOfName(const std::string& name) {
  static const std::map<std::string, std::string_view> kFormats = {
      {".csv", "csv"},    {".tsv", "csv"},     {".tab", "csv"},      {".psv", "csv"},
      {".json", "json"},  {".jsonl", "jsonl"}, {".ndjson", "jsonl"}, {".parquet", "parquet"},
      {".pq", "parquet"}, {".log", "lines"},   {".md", "lines"}};
  std::filesystem::path path = absl::AsciiStrToLower(name);
  for (const char* const packed : {".gz", ".zst", ".bz2", ".xz", ".zip"}) {
    if (path.extension() == packed) path.replace_extension();
  }
  const auto found = kFormats.find(path.extension());
  return found == kFormats.end() ? "" : found->second;
}

bool IsNumber(std::string_view text) {
  Field cell{.text = text};
  TypeCell(DecimalMark::kEither, cell);
  return cell.is(Field::Kind::kNumber);
}

// Prose has commas too, and a job's output has no header. So a file with no telling name must be a
// table beyond doubt: its rows agree, and the header has names where they have numbers.
bool IsSurelyTable(std::string_view head) {
  if (!IsUtf8(head.substr(0, head.find('\n')))) return false;
  const CsvTable table = DetectCsv(head, {});
  const CsvDialect& dialect = table.format->dialect();
  if (table.columns.size() < 2 || table.titles > 0) return false;
  if (dialect.padded && dialect.separator != ' ') return false;
  if (std::ranges::any_of(table.columns, IsNumber)) return false;
  head.remove_prefix(table.header_end);
  CsvRows rows;
  rows.Split(*table.format, head.substr(0, table.format->Cut(head, /*last=*/false)));
  if (rows.size() < (dialect.separator == ' ' ? 3U : 1U) || !rows.faults().empty()) return false;
  for (uint32_t column = 0; column < table.columns.size(); ++column) {
    if (IsNumber(rows.Cell(0, column))) return true;
  }
  return false;
}

void RequireOneFormat(const std::vector<InputFile>& files) {
  const InputFile* known = nullptr;
  for (const InputFile& file : files) {
    const std::string_view family = FormatOfName(file.name).substr(0, 4);
    if (family.empty()) continue;
    if (known == nullptr) known = &file;
    if (family == FormatOfName(known->name).substr(0, 4)) continue;
    throw Error(ErrorCode::kBadInput,
                "{} and {} are of different formats. Pick one with a glob such as *.csv, or give "
                "the option `format`",
                known->name, file.name);
  }
}

}  // namespace

std::string ChooseFormat(const std::vector<InputFile>& files,
                         const std::optional<std::string>& encoding) {
  RequireOneFormat(files);
  for (const InputFile& file : files) {
    const std::string head = TextFiles({file}, {encoding, UINT64_MAX}).Head(0);
    if (Trim(head).empty()) continue;
    const std::string_view named = FormatOfName(file.name);
    if (IsParquet(head)) return "parquet";
    if (StartsLikeJson(head)) return named == "jsonl" ? "jsonl" : "json";
    if (head.starts_with("SQLite format 3")) {
      throw Error(ErrorCode::kBadInput, "{} is a database; read it with quern.sqlite", file.name);
    }
    if (head.find('\0') < std::min(head.find('\n'), head.size()) && named != "parquet") {
      throw Error(ErrorCode::kBadInput, "{} is not text. If it is, give the option `encoding`",
                  file.name);
    }
    return std::string(!named.empty() ? named : IsSurelyTable(head) ? "csv" : "lines");
  }
  return "lines";
}

}  // namespace quern
