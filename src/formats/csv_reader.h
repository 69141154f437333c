// Tables of text, separated by commas, semicolons, tabs or bars, or aligned with spaces.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/csv_cells.h"
#include "formats/text_reader.h"

namespace quern {

class CsvFormat final : public TextFormat {
 public:
  // `header` is as it was written, or empty if the file has none.
  CsvFormat(CsvDialect dialect, std::vector<std::string> header, std::vector<std::string> columns)
      : dialect_(std::move(dialect)), header_(std::move(header)), columns_(std::move(columns)) {}

  const CsvDialect& dialect() const { return dialect_; }
  const std::vector<std::string>& header() const { return header_; }
  const std::vector<std::string>& columns() const { return columns_; }

  size_t Cut(std::string_view text, bool last) override;
  // Gives a record of typed cells for each row, in which the JSON of an array or an object is
  // nested. CsvRows is the faster way to a few columns.
  void Parse(std::string_view chunk, RecordSink& sink) const override;

 private:
  const CsvDialect dialect_;
  const std::vector<std::string> header_;
  const std::vector<std::string> columns_;
};

// The rows of a chunk that have a cell for each column. Empty rows, further copies of the header
// and rows of totals are left out. Reuse one for many chunks.
class CsvRows {
 public:
  struct Fault {
    std::string_view source;
    std::string reason;
  };

  // The rows last until the next call, and no longer than the arguments.
  void Split(const CsvFormat& format, std::string_view chunk);

  const CsvFormat& format() const { return *format_; }
  size_t size() const { return firsts_.size(); }
  // The dialect's Type tells what kind of value the text is.
  std::string_view Cell(size_t row, uint32_t column) const {
    return cells_.Cell(firsts_[row] + column);
  }
  // Its text in the chunk, without the line end.
  std::string_view source(size_t row) const { return cells_.source(kept_[row]); }
  // The malformed rows, in order.
  const std::vector<Fault>& faults() const { return faults_; }
  size_t totals() const { return totals_; }

 private:
  bool IsHeader(uint32_t first) const;
  bool IsTotal(uint32_t first) const;

  const CsvFormat* format_ = nullptr;
  CsvCells cells_;
  Buffer<uint32_t> kept_;    // Rows of cells_.
  Buffer<uint32_t> firsts_;  // Their first cells.
  std::vector<Fault> faults_;
  size_t totals_ = 0;
};

struct CsvTable {
  std::unique_ptr<CsvFormat> format;
  std::vector<std::string> columns;  // Distinct and not empty.
  size_t header_end = 0;             // The rows start here.
  size_t titles = 0;                 // The lines with text above the header.
};

// What is not given is found from the text.
struct CsvOptions {
  // How many of the wanted names these cells have as their `name`. The best line is the header.
  std::function<int(std::span<const Field>)> score;
  std::optional<char> separator;
  std::optional<DecimalMark> decimal_mark;
  // Without a header, the columns are named by `names`, and beyond those column_1 and so on.
  bool header = true;
  std::vector<std::string> names;
};

// Finds the separator, the decimal mark and the header, which may have titles above it.
CsvTable DetectCsv(std::string_view head, const CsvOptions& options);

}  // namespace quern
