#include "formats/parquet_grid_writer.h"

#include <algorithm>
#include <charconv>

#include "base/datetime.h"
#include "formats/parquet.h"

namespace quern {
namespace {

using Type = ParquetField::Type;

Type TypeFor(uint8_t holds) {
  switch (holds) {
    case Grid::kBooleans:
      return Type::kBool;
    case Grid::kIntegers:
      return Type::kInteger;
    case Grid::kFractions:
    case Grid::kFractions | Grid::kIntegers:
      return Type::kNumber;
    case Grid::kDates:
      return Type::kTime;
    case Grid::kJson:
      return Type::kJson;
    default:
      return Type::kText;
  }
}

void AddCell(const Cell& cell, Type type, uint32_t row, ParquetCells& column) {
  const std::string_view text = cell.text;
  column.rows.push_back(row);
  if (type == Type::kBool) {
    column.integers.push_back(text == "true" ? 1 : 0);
  } else if (type == Type::kInteger) {
    std::from_chars(text.begin(), text.end(), column.integers.emplace_back());
  } else if (type == Type::kNumber) {
    std::from_chars(text.begin(), text.end(), column.numbers.emplace_back());
  } else if (type == Type::kTime) {
    column.integers.push_back(ParseDateTime(text).value() * 1000);
  } else {
    column.texts.Add(text);
  }
}

// Each column of a row group has a cost of its own.
size_t GroupBytes(size_t columns) { return std::clamp<size_t>(columns << 14, 12 << 20, 48 << 20); }

}  // namespace

void ParquetGridWriter::Print(Grid& grid) {
  std::vector<ParquetField> fields;
  for (const std::string& name : NarrowHeader(grid)) {
    fields.push_back({name, TypeFor(grid.holds(fields.size()))});
  }
  if (fields.empty()) fields.push_back({"value"});  // Some readers refuse a file with no column.
  const std::unique_ptr<ParquetWriter> writer = WriteParquet(fields, sink());
  grid.ForEachChunk(GroupBytes(fields.size()), [&](const Grid::Chunk& chunk) {
    std::vector<ParquetCells> columns(fields.size());
    uint32_t rows = 0;
    chunk.for_each_row([&](std::span<const Cell> cells) {
      for (const Cell& cell : cells) {
        if (cell.kind == Cell::Kind::kNull) continue;
        AddCell(cell, fields[cell.column].type, rows, columns[cell.column]);
      }
      ++rows;
    });
    writer->WriteGroup(columns, rows, chunk.await_turn);
  });
  writer->Finish();
}

}  // namespace quern
