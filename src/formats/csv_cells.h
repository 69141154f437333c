#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "formats/cell_text.h"
#include "formats/csv_scan.h"

namespace quern {

// What makes a cell's value differ from that of the same text in another column.
struct CsvColumn {
  std::string_view currency;  // The one sign that its amounts have.
  bool codes = false;         // Its digits are text.

  void Retype(DecimalMark mark, Field& cell) const {
    if (codes && cell.is(Field::Kind::kNumber)) {
      cell = {cell.name, Field::Kind::kString, cell.text};
    } else if (!currency.empty() && cell.is(Field::Kind::kString)) {
      TypeAmount(mark, currency, cell);
    }
  }
};

struct CsvDialect {
  char separator = ',';  // A space stands for any run of spaces.
  bool padded = false;   // Whether spaces beside a separator are only for looks.
  DecimalMark decimal_mark = DecimalMark::kPoint;
  std::vector<CsvColumn> columns;  // Those beyond it have no traits.

  void Type(uint32_t column, Field& cell) const {
    TypeCell(decimal_mark, cell);
    if (column < columns.size()) columns[column].Retype(decimal_mark, cell);
  }
};

// CSV text as rows of any width, made of numbered cells.
class CsvCells {
 public:
  // The cells last until the next call, and no longer than `text`.
  void Split(std::string_view text, const CsvDialect& dialect);

  size_t rows() const { return marks_.rows.size() - 1; }
  // Whether the last row has a quote that is never closed.
  bool open_quote() const { return marks_.open_quote; }
  uint32_t first_cell(size_t row) const { return marks_.rows[row]; }
  uint32_t width(size_t row) const { return marks_.rows[row + 1] - marks_.rows[row]; }
  // The width without the blank cells at its end.
  uint32_t FilledWidth(size_t row) const;

  // Where a cell starts. The one after the last starts at the end of the text, or just beyond it.
  const char* start(uint32_t cell) const { return text_ + uint32_t{marks_.ends[cell] + 1}; }

  // A row's text, without the line end.
  std::string_view source(size_t row) const {
    return {start(first_cell(row)), start(first_cell(row + 1)) - 1};
  }

  // Without its quotes.
  std::string_view Cell(uint32_t cell) const {
    const std::string_view raw(start(cell), text_ + marks_.ends[cell + 1]);
    if (raw.empty()) return raw;
    const uint8_t first = raw.front();
    const uint8_t last = raw.back();
    if (first > '"' && last > ' ') return raw;
    const bool simple = first == '"' && last == '"' && marks_.simple_quotes && raw.size() > 1;
    return simple ? std::string_view(raw.data() + 1, raw.size() - 2) : Clean(raw);
  }

 private:
  void JoinSpaces();
  std::string_view Clean(std::string_view raw) const;

  const char* text_ = nullptr;
  bool padded_ = false;
  CsvMarks marks_;
  mutable std::deque<std::string> unescaped_;
};

}  // namespace quern
