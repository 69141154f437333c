// Tables of text, separated by commas, semicolons, tabs or bars.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text_reader.h"

namespace quern {

struct CsvTable {
  std::unique_ptr<TextFormat> format;
  std::vector<std::string> columns;  // Distinct and not empty.
  size_t header_end = 0;             // The rows start here.
};

// Finds the separator and the header, which may have titles above it. The header is the first line
// whose cells `score` likes best, and among those the one with the most.
CsvTable DetectCsv(std::string_view head, const std::function<int(std::span<const Field>)>& score);

}  // namespace quern
