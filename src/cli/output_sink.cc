#include "cli/output_sink.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>

namespace quern {
namespace {

ResultFormat FormatOfFile(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(letter & 0xFF));
  if (extension == ".jsonl" || extension == ".ndjson") return ResultFormat::kJsonLines;
  if (extension == ".csv") return ResultFormat::kCsv;
  if (extension == ".tsv") return ResultFormat::kTsv;
  if (extension == ".txt") return ResultFormat::kTable;
  const auto unwritable = {".parquet", ".xlsx", ".xls", ".gz", ".zst", ".zip"};
  if (std::ranges::count(unwritable, extension) == 0) return ResultFormat::kJson;
  throw Error(ErrorCode::kUsage,
              "no format has the extension {}; use .json, .jsonl, .csv, .tsv or .txt, or give "
              "--format",
              extension);
}

size_t TableWidth(const OutputFile& output) {
  winsize size{};
  const bool known = ioctl(output.descriptor(), TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return known ? size.ws_col : kUnboundedTableWidth;
}

}  // namespace

void OutputSink::Declare(Flags& flags, Content content) {
  flags.Text("-o,--output", "PATH", "Write to a file, in the format of its extension", path_);
  if (content == Content::kText) return;
  flags.Choice<ResultFormat>("--format", "Default: a table on a terminal, otherwise JSON", format_,
                             {{"json", ResultFormat::kJson},
                              {"jsonl", ResultFormat::kJsonLines},
                              {"csv", ResultFormat::kCsv},
                              {"tsv", ResultFormat::kTsv},
                              {"table", ResultFormat::kTable}});
}

void OutputSink::Open(Content content, std::function<void()> before_terminal) {
  OutputFile& file = file_.emplace(path_);
  const bool terminal = isatty(file.descriptor()) != 0;
  sink_ = [&file, terminal, before_terminal = std::move(before_terminal)](std::string_view bytes) {
    if (terminal) before_terminal();
    file.Write(bytes);
  };
  if (content == Content::kText) return;
  if (!format_) format_ = terminal ? ResultFormat::kTable : FormatOfFile(path_);
  writer_ = MakeResultWriter(*format_, sink_, TableWidth(file));
}

void OutputSink::Write(uint32_t /*partition*/, std::string lines) {
  if (writer_) {
    writer_->Write(std::move(lines));
  } else {
    sink_(lines);
  }
  file_.value().Flush();
}

void OutputSink::Commit() {
  if (writer_) writer_->Finish();
  file_.value().Commit();
}

}  // namespace quern
