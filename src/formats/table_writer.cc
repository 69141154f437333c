#include "formats/table_writer.h"

#include <algorithm>

#include "base/display.h"
#include "base/units.h"

namespace quern {
namespace {

constexpr size_t kGap = 2;
// One long name or value does not widen every line beyond this.
constexpr size_t kMaxPaddedWidth = 80;

std::string Shown(const Cell& cell) {
  return cell.kind == Cell::Kind::kNull ? "null" : EscapeControls(cell.text);
}

size_t Padding(std::string_view text, size_t width) {
  const size_t padded = std::min(width, kMaxPaddedWidth);
  return padded - std::min(padded, DisplayWidth(text));
}

}  // namespace

void TableWriter::Print(Grid& grid) {
  for (const std::string& path : grid.Header()) {
    const std::string name = EscapeControls(path);
    columns_.push_back({name, DisplayWidth(name)});
  }
  uint64_t rows = 0;
  grid.ForEachRow([&](std::span<const Cell> cells) {
    ++rows;
    for (const Cell& cell : cells) {
      Column& column = columns_[cell.column];
      column.width = std::max(column.width, DisplayWidth(Shown(cell)));
      column.numeric &= cell.kind != Cell::Kind::kText;
    }
  });
  size_t total = 0;
  for (const Column& column : columns_) total += column.width + kGap;
  if (columns_.size() > 1 && total > width_ + kGap) {
    PrintRecords(grid);
  } else if (!columns_.empty()) {
    PrintColumns(grid);
  }
  sink()(out_ + "(" + Counted(rows, "row") + ")\n");
}

void TableWriter::EndLine() {
  if ((out_ += '\n').size() < (256 << 10)) return;
  sink()(out_);
  out_.clear();
}

void TableWriter::PrintColumns(const Grid& grid) {
  std::vector<std::string> row;
  std::vector<std::string> rule;
  for (const Column& column : columns_) {
    row.push_back(column.name);
    rule.emplace_back(Padding("", column.width), '-');
  }
  PrintRow(row);
  PrintRow(rule);
  grid.ForEachRow([&](std::span<const Cell> cells) {
    std::ranges::fill(row, "");
    for (const Cell& cell : cells) row[cell.column] = Shown(cell);
    PrintRow(row);
  });
}

void TableWriter::PrintRow(const std::vector<std::string>& row) {
  size_t spaces = 0;  // Written only before more text, so that no line ends in them.
  for (size_t i = 0; i < row.size(); ++i) {
    const size_t padding = Padding(row[i], columns_[i].width);
    if (columns_[i].numeric) spaces += padding;
    if (!row[i].empty()) out_.append(std::exchange(spaces, 0), ' ').append(row[i]);
    spaces += kGap + (columns_[i].numeric ? 0 : padding);
  }
  EndLine();
}

void TableWriter::PrintRecords(const Grid& grid) {
  size_t name_width = 0;
  for (const Column& column : columns_) {
    name_width = std::max(name_width, DisplayWidth(column.name));
  }
  uint64_t number = 0;
  grid.ForEachRow([&](std::span<const Cell> cells) {
    out_ += "-- row " + FormatCount(++number);
    EndLine();
    for (const Cell& cell : cells) {
      const std::string& name = columns_[cell.column].name;
      out_.append(name).append(Padding(name, name_width) + kGap, ' ').append(Shown(cell));
      EndLine();
    }
  });
}

}  // namespace quern
