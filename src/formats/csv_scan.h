// Finds the cells of CSV text, 64 bytes at a time. A quote opens only at the start of a cell or
// after spaces there. Elsewhere, as in 12" pizza, it is an ordinary character.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/buffer.h"

namespace quern {

struct CsvMarks {
  // Cell i lies between the positions ends[i] and ends[i + 1]. The first is -1.
  Buffer<uint32_t> ends;
  // The first cell of each row, and then the number of cells.
  Buffer<uint32_t> rows;
  bool open_quote = false;  // Whether the last cell's quote is never closed.
  // Whether there are no quotes but those around whole cells, and no "\r" between them.
  bool simple_quotes = true;
};

// For both, `text` starts with a row. Here its end also ends one.
void MarkCsv(std::string_view text, char separator, CsvMarks& marks);

// The position after the last line end that ends a row, or 0.
size_t LastCsvRowEnd(std::string_view text, char separator);

}  // namespace quern
