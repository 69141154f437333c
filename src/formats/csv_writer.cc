#include "formats/csv_writer.h"

#include <algorithm>
#include <array>

#include "base/buffer.h"

namespace quern {
namespace {

constexpr size_t kChunkBytes = 1 << 20;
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

char* PrintText(std::string_view text, char* out) {
  const bool quoted = NeedsQuotes(text);
  if (quoted) *out++ = '"';
  if (StartsFormula(text)) *out++ = '\'';
  if (!quoted) return std::ranges::copy(text, out).out;
  for (const char byte : text) {
    *out++ = byte;
    if (byte == '"') *out++ = byte;
  }
  *out++ = '"';
  return out;
}

void PrintRow(std::span<Cell> cells, size_t columns, char separator, Buffer<char>& lines) {
  if (!std::ranges::is_sorted(cells, {}, &Cell::column))
    std::ranges::sort(cells, {}, &Cell::column);
  size_t most = columns + 2;
  for (const Cell& cell : cells) most += (2 * cell.text.size()) + 3;
  lines.resize(lines.size() + most);
  char* const start = lines.data() + lines.size() - most;
  char* out = start;
  size_t column = 0;
  for (const Cell& cell : cells) {
    out = std::fill_n(out, cell.column - column, separator);
    column = cell.column;
    out = cell.kind == Cell::Kind::kText ? PrintText(cell.text, out)
                                         : std::ranges::copy(cell.text, out).out;
  }
  out = std::fill_n(out, columns - 1 - column, separator);
  if (out == start) out = std::fill_n(out, 2, '"');  // Readers skip an empty line.
  *out++ = '\n';
  lines.resize(out - lines.data());
}

}  // namespace

void CsvWriter::Print(Grid& grid) {
  const std::vector<std::string> header = NarrowHeader(grid);
  if (header.empty()) return;
  std::vector<Cell> names;
  for (uint32_t column = 0; column < header.size(); ++column) {
    names.push_back({column, Cell::Kind::kText, header[column]});
  }
  Buffer<char> first;
  PrintRow(names, header.size(), separator_, first);
  sink()({first.data(), first.size()});

  grid.ForEachChunk(kChunkBytes, [&](const Grid::Chunk& chunk) {
    Buffer<char> lines;
    lines.reserve(4 * kChunkBytes);
    const auto flush = [&] {
      chunk.await_turn();
      sink()({lines.data(), lines.size()});
      lines.clear();
    };
    chunk.for_each_row([&](std::span<Cell> cells) {
      if (lines.size() >= kMostHeldBytes) flush();
      PrintRow(cells, header.size(), separator_, lines);
    });
    flush();
  });
}

}  // namespace quern
