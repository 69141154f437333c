#include "formats/csv_writer.h"

#include <algorithm>
#include <array>

namespace quern {
namespace {

bool StartsFormula(std::string_view text) {
  if (!text.empty() && static_cast<uint8_t>(text[0]) > '@') return false;
  const size_t start = text.find_first_not_of(' ');
  if (start == std::string_view::npos) return false;
  if (text[start] == '-') {  // A plain negative number is harmless.
    return text.find_first_not_of("0123456789.", start + 1) != std::string_view::npos;
  }
  return std::string_view("=+@\t\r\n").find(text[start]) != std::string_view::npos;
}

// Spreadsheets in some countries split lines at semicolons.
bool NeedsQuotes(std::string_view text) {
  static constexpr auto kSpecial = [] {
    std::array<bool, 256> special{};
    for (const uint8_t byte : std::string_view("\",;\t\n\r")) special[byte] = true;
    return special;
  }();
  bool found = false;
  for (const uint8_t byte : text) found |= kSpecial[byte];
  return found;
}

}  // namespace

void CsvWriter::Print(Grid& grid) {
  const std::vector<std::string> header = NarrowHeader(grid);
  if (header.empty()) return;
  std::vector<Cell> row;
  row.reserve(header.size());
  for (const std::string& name : header) row.push_back({.kind = Cell::Kind::kText, .text = name});
  PrintRow(row);
  grid.ForEachRow([&](std::span<const Cell> cells) {
    std::ranges::fill(row, Cell());
    for (const Cell& cell : cells) row[cell.column] = cell;
    PrintRow(row);
  });
}

void CsvWriter::PrintRow(std::span<const Cell> row) {
  for (size_t column = 0; column < row.size(); ++column) {
    if (column > 0) out() += separator_;
    if (row[column].kind == Cell::Kind::kText) {
      PrintText(row[column].text);
    } else {
      out() += row[column].text;
    }
  }
  if (row.size() == 1 && row[0].text.empty()) out() += "\"\"";  // Readers skip an empty line.
  EndLine();
}

void CsvWriter::PrintText(std::string_view text) {
  const bool quoted = NeedsQuotes(text);
  if (quoted) out() += '"';
  if (StartsFormula(text)) out() += '\'';
  if (!quoted) {
    out() += text;
    return;
  }
  for (const char byte : text) out().append(byte == '"' ? 2 : 1, byte);
  out() += '"';
}

}  // namespace quern
