// Files of text, divided into splits that tasks read as chunks of whole records.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "files/file_list.h"
#include "formats/csv_reader.h"
#include "formats/text_reader.h"

namespace quern {

// Some hundred kilobytes of one file. TextReader::kPadding readable bytes follow the text.
struct TextChunk {
  std::string_view text;  // Whole records. Only the file's last may lack its line end.
  const std::string& file;
  // The number of the line that the text starts on. It may have to read the file to know.
  std::function<uint64_t()> first_line;

  // Throws a kBadInput error that names the file and the line of `where`, a place in the text.
  [[noreturn]] void Fail(const char* where, std::string_view reason) const;
};

// How the records of one file lie.
struct TextLayout {
  std::shared_ptr<TextCutter> cutter;
  size_t header_end = 0;  // The records start here.
  bool quotes = false;    // Whether a line end between double quotes is part of its record.
};

struct TextFileOptions {
  std::optional<std::string> encoding;  // An iconv name. Bytes pass unchecked without one.
  // 0 means a sixteenth of the input, within 2 and 64 MiB. Tests make it tiny.
  uint64_t split_bytes = 0;
  // Whether a large plain file that starts like this may be divided. By default, all may.
  std::function<bool(std::string_view head)> divisible;
};

// Large plain files are divided, and small ones share a split. A compressed file (gzip, zstd,
// bzip2, xz, zip, tar) or one in another encoding is never divided. A byte-order mark is dropped,
// and a file whose lines all end in a lone "\r" gets "\n" instead.
class TextFiles {
 public:
  // These return whether to go on.
  using TakeChunk = std::function<bool(const TextChunk&)>;
  using TakeRows = std::function<bool(const TextChunk&, const CsvRows&)>;
  // Is given the start of each file that is not empty, before any chunk of it.
  using Recognise = std::function<TextLayout(std::string_view head)>;

  // A row of CSV that reaches this far back from the end of a split is refused.
  static constexpr uint64_t kLongestCrossing = 8 << 20;

  explicit TextFiles(std::vector<InputFile> files, TextFileOptions options = {});

  const std::vector<InputFile>& files() const { return files_; }
  // The bytes on disk of each split. There is at least one, and they follow the order of the files.
  std::vector<uint64_t> SplitBytes() const;

  // Errors name the file, except for those that `take` throws.
  void ReadLines(size_t split, const TakeChunk& take) const;
  // A row that is malformed throws, unless `skipped` is there to count it.
  void ReadCsv(size_t split, const CsvOptions& options, const TakeRows& take,
               uint64_t* skipped = nullptr) const;
  void Read(size_t split, const Recognise& recognise, const TakeChunk& take) const;

  // The first megabyte of the text of files()[file], or of the first member of an archive.
  std::string Head(size_t file) const;
  // The same for every member that is not empty.
  void ForEachHead(size_t file, const std::function<void(std::string_view)>& use) const;

 private:
  // The records whose last byte is in this range.
  struct Piece {
    uint32_t file;
    uint64_t begin;
    uint64_t end;
  };
  class PieceReader;

  bool Divisible(size_t file) const;

  std::vector<InputFile> files_;
  TextFileOptions options_;
  std::vector<std::vector<Piece>> splits_;
};

// Calls `use` with each line of `text`, without its "\n" or "\r\n".
template <typename Use>
void ForEachLine(std::string_view text, Use use) {
  while (!text.empty()) {
    const size_t end = std::min(text.find('\n'), text.size());
    use(text.substr(0, end > 0 && text[end - 1] == '\r' ? end - 1 : end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

}  // namespace quern
