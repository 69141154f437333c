#include "formats/csv_writer.h"

#include <algorithm>
#include <array>

#include "base/parallel.h"
#include "base/process.h"
#include "base/turns.h"

namespace quern {
namespace {

constexpr uint32_t kMostThreads = 4;
constexpr size_t kMostHeldBytes = 8 << 20;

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

void PrintText(std::string_view text, std::string& out) {
  const bool quoted = NeedsQuotes(text);
  if (quoted) out += '"';
  if (StartsFormula(text)) out += '\'';
  if (!quoted) {
    out += text;
    return;
  }
  for (const char byte : text) out.append(byte == '"' ? 2 : 1, byte);
  out += '"';
}

}  // namespace

void CsvWriter::Print(Grid& grid) {
  const std::vector<std::string> header = NarrowHeader(grid);
  if (header.empty()) return;
  Turns turns;
  ParallelFor(grid.chunks(), std::min(UsableCores(), kMostThreads), [&](size_t chunk) {
    turns.Join([&] {
      std::string lines;
      const auto flush = [&] {
        turns.Await(chunk);
        if (!lines.empty()) sink()(lines);
        lines.clear();
      };
      std::vector<Cell> row;
      for (const std::string& name : header)
        row.push_back({.kind = Cell::Kind::kText, .text = name});
      if (chunk == 0) PrintRow(row, lines);
      grid.ForEachRow(chunk, [&](std::span<const Cell> cells) {
        std::ranges::fill(row, Cell());
        for (const Cell& cell : cells) row[cell.column] = cell;
        PrintRow(row, lines);
        if (lines.size() >= kMostHeldBytes) flush();
      });
      flush();
      turns.End(chunk);
    });
  });
}

void CsvWriter::PrintRow(std::span<const Cell> row, std::string& out) const {
  for (size_t column = 0; column < row.size(); ++column) {
    if (column > 0) out += separator_;
    if (row[column].kind == Cell::Kind::kText) {
      PrintText(row[column].text, out);
    } else if (!row[column].text.empty()) {
      out += row[column].text;
    }
  }
  if (row.size() == 1 && row[0].text.empty()) out += "\"\"";  // Readers skip an empty line.
  out += '\n';
}

}  // namespace quern
