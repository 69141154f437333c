#include "files/extension.h"

#include "files/file_sources.h"
#include "files/format_choice.h"
#include "files/open_files.h"
#include "files/sqlite_source.h"
#include "plan/plan_reader.h"

namespace quern {
namespace {

// What tests ask for in rows, files can give only in bytes.
constexpr uint64_t kTestRowBytes = 12;

FileOptions ReadOptions(const Value& given, const TaskEnvironment& environment) {
  const auto text = [&](std::string_view name) {
    const Value value = given.Member(name);
    return value.is(Value::Kind::kString) ? std::optional(value.text()) : std::nullopt;
  };
  const auto list = [&](std::string_view name) {
    const Value value = given.Member(name);
    return value.is(Value::Kind::kArray) ? ReadStrings(value) : std::vector<std::string>();
  };
  const auto is = [&](std::string_view name, bool state) {
    return given.Member(name) == Value::Bool(state);
  };
  FileOptions options{
      .format = text("format").value_or(""),
      .file_field = is("file", true) ? "file" : text("file"),
      .text = {text("encoding"), environment.split_rows * kTestRowBytes},
      .csv = {.header = !is("header", false) && list("header").empty(), .names = list("header")},
      .all_text = is("text", true),
      .text_columns = list("text"),
      .required = list("require"),
      .skip_bad_rows = is("skipBadRows", true),
      .from_command = is("flags", true)};
  if (is("split", false)) options.text.divisible = [](std::string_view) { return false; };
  if (const auto separator = text("separator")) options.csv.separator = (*separator)[0];
  if (const auto mark = text("decimal")) {
    options.csv.decimal_mark = mark == "," ? DecimalMark::kComma : DecimalMark::kPoint;
  }
  return options;
}

std::shared_ptr<SourceInput> MakeFilesSource(Context& context, const Value& given,
                                             const Usage& usage) {
  FileOptions options = ReadOptions(given, context.environment());
  std::vector<InputFile> files =
      FindFiles(ReadStrings(given.Member("paths")), context.environment());
  std::string& format = options.format;
  if (format.empty()) format = ChooseFormat(files, options.text.encoding);
  const bool wants_table =
      options.csv.separator || !options.csv.header || !options.required.empty();
  if (format == "lines" && wants_table && given.Member("format").nullish()) format = "csv";
  MakeFileSource* const make = format == "lines"            ? MakeLineSource
                               : format == "parquet"        ? MakeParquetSource
                               : format.starts_with("json") ? MakeJsonSource
                                                            : MakeCsvSource;
  return make(context, std::move(files), std::move(options), usage);
}

}  // namespace

void AddFileSources(Extensions& extensions) {
  extensions.sources["files"] = MakeFilesSource;
  extensions.sources["sqlite"] = [](Context& context, const Value& options, const Usage& usage) {
    return MakeSqliteSource(context, options.Member("path").text(), options.Member("table").text(),
                            usage);
  };
  AddFileFunctions(extensions);
}

}  // namespace quern
