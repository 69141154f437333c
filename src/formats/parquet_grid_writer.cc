#include "formats/parquet_grid_writer.h"

#include <algorithm>
#include <charconv>

#include "base/datetime.h"
#include "formats/parquet.h"

namespace quern {
namespace {

using Type = ParquetField::Type;

constexpr size_t kBatchCells = 1 << 17;
constexpr size_t kLeastBatchRows = 1024;  // Each column of a batch has a cost of its own.
constexpr size_t kBatchBytes = 4 << 20;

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

// Gathers rows into columns.
class Batch {
 public:
  Batch(std::span<const ParquetField> fields, ParquetWriter& writer)
      : fields_(fields),
        writer_(writer),
        capacity_(std::max(kLeastBatchRows, kBatchCells / fields.size())),
        columns_(fields.size()),
        spans_(fields.size()) {
    for (size_t i = 0; i < fields.size(); ++i) {
      ParquetColumn& column = columns_[i];
      column.nulls.assign(capacity_, 1);
      if (fields[i].type >= Type::kText) {
        column.texts.resize(capacity_);
        spans_[i].resize(capacity_);
      } else if (fields[i].type == Type::kNumber) {
        column.numbers.resize(capacity_);
      } else {
        column.integers.resize(capacity_);
      }
    }
  }

  void Add(std::span<const Cell> cells) {
    for (const auto& [index, kind, text] : cells) {
      if (kind == Cell::Kind::kNull) continue;
      ParquetColumn& column = columns_[index];
      column.nulls[rows_] = 0;
      const Type type = fields_[index].type;
      if (type == Type::kBool) {
        column.integers[rows_] = text == "true" ? 1 : 0;
      } else if (type == Type::kInteger) {
        std::from_chars(text.begin(), text.end(), column.integers[rows_]);
      } else if (type == Type::kNumber) {
        std::from_chars(text.begin(), text.end(), column.numbers[rows_]);
      } else if (type == Type::kTime) {
        column.integers[rows_] = ParseDateTime(text).value() * 1000;
      } else {
        spans_[index][rows_] = {texts_.size(), text.size()};
        texts_ += text;
      }
    }
    if (++rows_ == capacity_ || texts_.size() >= kBatchBytes) Flush();
  }

  void Flush() {
    if (rows_ == 0) return;
    for (size_t i = 0; i < columns_.size(); ++i) {
      for (size_t row = 0; row < rows_ && fields_[i].type >= Type::kText; ++row) {
        if (columns_[i].null(row)) continue;
        columns_[i].texts[row] = {texts_.data() + spans_[i][row].start, spans_[i][row].size};
      }
    }
    writer_.Write(columns_, std::exchange(rows_, 0));
    for (ParquetColumn& column : columns_) column.nulls.assign(capacity_, 1);
    texts_.clear();
  }

 private:
  struct Span {
    size_t start;
    size_t size;
  };

  const std::span<const ParquetField> fields_;
  ParquetWriter& writer_;
  const size_t capacity_;
  std::vector<ParquetColumn> columns_;
  std::vector<Buffer<Span>> spans_;  // Of texts_, which moves as it grows.
  std::string texts_;
  size_t rows_ = 0;
};

}  // namespace

void ParquetGridWriter::Print(Grid& grid) {
  std::vector<ParquetField> fields;
  for (const std::string& name : NarrowHeader(grid)) {
    fields.push_back({name, TypeFor(grid.holds(fields.size()))});
  }
  if (fields.empty()) fields.push_back({"value"});  // Some readers refuse a file with no column.
  const std::unique_ptr<ParquetWriter> writer = WriteParquet(fields, sink());
  Batch batch(fields, *writer);
  grid.ForEachRow([&](std::span<const Cell> cells) { batch.Add(cells); });
  batch.Flush();
  writer->Finish();
}

}  // namespace quern
