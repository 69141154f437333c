#pragma once

#include "formats/grid_writer.h"

namespace quern {

// A header and a line for each element, quoted as in RFC 4180. Text that a spreadsheet would run as
// a formula gets a leading apostrophe.
class CsvWriter : public GridWriter {
 public:
  CsvWriter(ByteSink sink, char separator) : GridWriter(std::move(sink)), separator_(separator) {}

  void Print(Grid& grid) override;

 private:
  const char separator_;
};

}  // namespace quern
