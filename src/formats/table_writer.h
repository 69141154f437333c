#pragma once

#include <vector>

#include "formats/grid_writer.h"

namespace quern {

// Aligned columns for people to read, or a list of fields for each row if those would be wider than
// `width`. Nothing is cut off, and control characters are shown as escapes.
class TableWriter : public GridWriter {
 public:
  TableWriter(ByteSink sink, size_t width) : GridWriter(std::move(sink)), width_(width) {}

  void Print(Grid& grid) override;

 private:
  struct Column {
    std::string name;
    size_t width = 0;
    bool numeric = true;
  };

  void PrintColumns(const Grid& grid);
  void PrintRow(const std::vector<std::string>& row);
  void PrintRecords(const Grid& grid);
  void EndLine();

  const size_t width_;
  std::vector<Column> columns_;
  std::string out_;
};

}  // namespace quern
