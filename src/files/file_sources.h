// What quern.files gives for each format.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "exec/stage.h"
#include "files/record_columns.h"
#include "files/text_files.h"

namespace quern {

// See docs/files.md. The script API has checked them.
struct FileOptions {
  std::string format;
  std::optional<std::string> file_field;
  TextFileOptions text;
  CsvOptions csv;
  bool all_text = false;
  std::vector<std::string> text_columns;
  std::vector<std::string> required;
  bool skip_bad_rows = false;
  bool from_command = false;  // Messages then name flags, and not options.
};

// The part that is common to the formats of text.
class TextSource : public SourceInput {
 public:
  TextSource(Context& context, std::vector<InputFile> files, FileOptions options);

  Shape shape() const final { return shape_; }
  std::vector<uint64_t> SplitRows() const final;
  std::string Fingerprint() const final { return FingerprintOf(files_.files()); }
  std::string Describe() const final;
  uint64_t Read(const TaskInput& task, const TakeBatch& take) final;

 protected:
  virtual void ReadSplit(size_t split, const TakeBatch& take) = 0;

  // Throws, or counts the record as skipped.
  void Reject(const TextChunk& chunk, const char* where, std::string_view reason);

  const TaskEnvironment& environment_;
  const FileOptions options_;
  const TextFiles files_;
  RecordColumns columns_;
  Shape shape_;
  uint64_t skipped_ = 0;
};

using MakeFileSource = std::shared_ptr<SourceInput>(Context& context, std::vector<InputFile> files,
                                                    FileOptions options, const Usage& usage);

MakeFileSource MakeLineSource;
MakeFileSource MakeCsvSource;
MakeFileSource MakeJsonSource;
MakeFileSource MakeParquetSource;

// Throws kBadInput, naming the first of `required` that is not among `columns`.
void RequireColumns(std::span<const std::string> required, std::span<const std::string> columns);

// Such as "'a', 'b', 'c'", cut short if they are many.
std::string ListColumns(std::span<const std::string> columns);

}  // namespace quern
