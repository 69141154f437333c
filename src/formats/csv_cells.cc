#include "formats/csv_cells.h"

#include "formats/text_reader.h"

namespace quern {
namespace {

constexpr size_t kNone = std::string_view::npos;

// The position of the first quote that is not doubled, or the end of the text.
size_t ClosingQuote(std::string_view text) {
  size_t at = text.find('"');
  while (at != kNone && text.substr(at + 1).starts_with('"')) at = text.find('"', at + 2);
  return std::min(at, text.size());
}

}  // namespace

void CsvCells::Split(std::string_view text, const CsvDialect& dialect) {
  text_ = text.data();
  padded_ = dialect.padded || dialect.separator == ' ';
  unescaped_.clear();
  MarkCsv(text, dialect.separator, marks_);
  if (dialect.separator == ' ') JoinSpaces();
}

// Makes each empty cell part of the next one in its row.
void CsvCells::JoinSpaces() {
  uint32_t count = 0;
  uint32_t cell = 0;
  uint32_t before = marks_.ends[0];
  for (uint32_t& row_end : std::span(marks_.rows).subspan(1)) {
    while (cell < row_end) {
      const uint32_t end = marks_.ends[++cell];
      if (end != before + 1 || cell == row_end) marks_.ends[++count] = end;
      before = end;
    }
    row_end = count;
  }
  marks_.ends.resize(count + 1);
}

uint32_t CsvCells::FilledWidth(size_t row) const {
  uint32_t count = width(row);
  while (count > 0 && Trim(Cell(first_cell(row) + count - 1)).empty()) --count;
  return count;
}

std::string_view CsvCells::Clean(std::string_view raw) const {
  while (raw.ends_with('\r')) raw.remove_suffix(1);
  if (padded_) raw = Trim(raw);
  const size_t open = raw.find_first_not_of(' ');
  if (open == kNone || raw[open] != '"') return raw;
  raw.remove_prefix(open + 1);
  const std::string_view quoted = raw.substr(0, ClosingQuote(raw));
  // Spreadsheets keep what follows the closing quote as part of the cell.
  std::string_view after = raw.substr(std::min(quoted.size() + 1, raw.size()));
  if (Trim(after).empty()) after = {};
  if (after.empty() && quoted.find('"') == kNone && quoted.find('\r') == kNone) return quoted;
  std::string& cell = unescaped_.emplace_back();
  cell.reserve(quoted.size() + after.size());
  for (size_t i = 0; i < quoted.size(); ++i) {
    if (quoted[i] == '"' || quoted.substr(i).starts_with("\r\n")) ++i;
    cell += quoted[i];
  }
  return cell += after;
}

}  // namespace quern
