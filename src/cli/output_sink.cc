#include "cli/output_sink.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "cloud/any_file_system.h"

namespace quern {
namespace {

std::string ExtensionOf(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(letter & 0xFF));
  return extension;
}

// Other programs would take such a file for what it is not.
void RefuseMisleadingName(const std::string& path) {
  const auto unwritable = {".xlsx", ".xls", ".gz", ".zst", ".zip"};
  if (std::ranges::count(unwritable, ExtensionOf(path)) == 0) return;
  throw Error(ErrorCode::kUsage,
              "no format has the extension {}; use .json, .jsonl, .csv, .tsv, .parquet or .txt, or "
              "give --format",
              ExtensionOf(path));
}

size_t TableWidth(const OutputFile& output) {
  winsize size{};
  const bool known = ioctl(output.descriptor(), TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return known ? size.ws_col : kUnboundedTableWidth;
}

}  // namespace

void OutputSink::Declare(Flags& flags, Content content) {
  declared_ = content;
  flags.Text("-o,--output", "PATH",
             "Write to a file, in the format of its extension, or to a file for each partition in "
             "DIR/",
             path_);
  flags.Choice<ResultFormat>("--format",
                             content == Content::kText
                                 ? "Write keys and values in this format, instead of lines"
                                 : "Default: a table on a terminal, otherwise JSON",
                             format_,
                             {{"json", ResultFormat::kJson},
                              {"jsonl", ResultFormat::kJsonLines},
                              {"csv", ResultFormat::kCsv},
                              {"tsv", ResultFormat::kTsv},
                              {"table", ResultFormat::kTable},
                              {"parquet", ResultFormat::kParquet}});
}

bool OutputSink::wants_elements() const {
  return format_ || FormatOfExtension(ExtensionOf(path_)).value_or(ResultFormat::kTable) !=
                        ResultFormat::kTable;
}

void OutputSink::Open(Content content, const std::function<void()>& before_terminal) {
  const bool lines = content == Content::kText && declared_ == Content::kText;
  const bool elements = content == Content::kElements || (lines && wants_elements());
  const std::optional<FileStatus> old = AnyFileSystem().Status(path_);
  const bool folder =
      path_.ends_with('/') || (old ? old->directory : lines && ExtensionOf(path_).empty());
  if (has_path() && folder && content != Content::kReport) return OpenFolder(elements);

  if (!format_) RefuseMisleadingName(path_);
  OutputFile& file = file_.emplace(path_);
  const bool terminal = isatty(file.descriptor()) != 0;
  sink_ = [&file, terminal, before_terminal](uint32_t /*part*/, std::string_view bytes) {
    if (terminal) before_terminal();
    file.Write(bytes);
  };
  if (!elements) return;
  const ResultFormat format = format_.value_or(
      terminal ? ResultFormat::kTable
               : FormatOfExtension(ExtensionOf(path_)).value_or(ResultFormat::kJson));
  if (terminal && format == ResultFormat::kParquet) {
    throw Error(ErrorCode::kUsage, "Parquet is not for a terminal; name a file with -o");
  }
  chosen_ = format;
  writer_ = MakeResultWriter(format, std::bind_front(sink_, 0), TableWidth(file));
}

void OutputSink::OpenFolder(bool elements) {
  // In a name such as out.parquet/, the extension is the format of the parts.
  const std::string named = ExtensionOf(path_.substr(0, path_.find_last_not_of('/') + 1));
  const ResultFormat format =
      format_.value_or(FormatOfExtension(named).value_or(ResultFormat::kJsonLines));
  OutputFolder& folder = folder_.emplace(path_, std::string(elements ? ExtensionFor(format) : ""));
  sink_ = std::bind_front(&OutputFolder::Append, &folder);
  if (elements) parts_ = MakePartWriter(chosen_.emplace(format), sink_);
  Write(0, "");
}

void OutputSink::Write(uint32_t partition, std::string lines) {
  if (parts_) {
    parts_->Write(partition, std::move(lines));
  } else if (!writer_) {
    sink_(partition, lines);
  } else if (!lines.empty()) {
    writer_->Write(std::move(lines));
  }
  if (file_) file_->Flush();
}

void OutputSink::Adopt(std::span<const std::string> files) {
  writer_.reset();
  parts_.reset();
  file_ ? file_->Adopt(files[0]) : folder_.value().Adopt(files);
}

void OutputSink::Commit() {
  if (writer_) writer_->Finish();
  if (parts_) parts_->Finish();
  if (file_) file_->Commit();
  if (folder_) folder_->Commit();
}

}  // namespace quern
