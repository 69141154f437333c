#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>

#include "base/parallel.h"
#include "base/process.h"
#include "modules/parquet_module.h"

namespace quern {
namespace {

using Type = ParquetField::Type;

constexpr int64_t kGroupRows = 1 << 19;
constexpr int64_t kGroupBytes = 32 << 20;
constexpr size_t kLeastSharedCells = 1 << 15;

// Passes bytes on only when asked, so that the sink's errors never unwind through Arrow.
class Outbox final : public arrow::io::OutputStream {
 public:
  arrow::Status Write(const void* data, int64_t size) override {
    bytes_.append(static_cast<const char*>(data), size);
    position_ += size;
    return arrow::Status::OK();
  }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

  std::string Take() { return std::exchange(bytes_, {}); }

 private:
  std::string bytes_;
  int64_t position_ = 0;
};

parquet::schema::NodePtr NodeOf(const ParquetField& field) {
  using parquet::LogicalType;
  const auto node = [&](std::shared_ptr<const LogicalType> logical, parquet::Type::type physical) {
    return parquet::schema::PrimitiveNode::Make(field.name, parquet::Repetition::OPTIONAL,
                                                std::move(logical), physical);
  };
  switch (field.type) {
    case Type::kBool:
      return node(LogicalType::None(), parquet::Type::BOOLEAN);
    case Type::kTime:
      return node(LogicalType::Timestamp(field.utc, LogicalType::TimeUnit::MICROS),
                  parquet::Type::INT64);
    case Type::kNumber:
      return node(LogicalType::None(), parquet::Type::DOUBLE);
    case Type::kText:
      return node(LogicalType::String(), parquet::Type::BYTE_ARRAY);
    case Type::kJson:
      return node(LogicalType::JSON(), parquet::Type::BYTE_ARRAY);
    default:
      return node(LogicalType::None(), parquet::Type::INT64);
  }
}

template <typename Writer, typename At>
void WriteValues(parquet::ColumnWriter& writer, const ParquetColumn& column, size_t rows, At at) {
  Buffer<int16_t> levels(rows);
  const auto values = std::make_unique<typename Writer::T[]>(rows);
  size_t count = 0;
  for (size_t row = 0; row < rows; ++row) {
    levels[row] = column.null(row) ? 0 : 1;
    if (levels[row] != 0) values[count++] = at(row);
  }
  static_cast<Writer&>(writer).WriteBatch(static_cast<int64_t>(rows), levels.data(), nullptr,
                                          values.get());
}

void WriteColumn(parquet::ColumnWriter& writer, const ParquetColumn& column, size_t rows) {
  const auto integer = [&](size_t row) { return column.integers[row]; };
  switch (writer.type()) {
    case parquet::Type::BOOLEAN:
      return WriteValues<parquet::BoolWriter>(writer, column, rows, integer);
    case parquet::Type::INT64:
      return WriteValues<parquet::Int64Writer>(writer, column, rows, integer);
    case parquet::Type::DOUBLE:
      return WriteValues<parquet::DoubleWriter>(writer, column, rows,
                                                [&](size_t row) { return column.numbers[row]; });
    default:
      return WriteValues<parquet::ByteArrayWriter>(
          writer, column, rows, [&](size_t row) { return parquet::ByteArray(column.text(row)); });
  }
}

class ArrowWriter final : public ParquetWriter {
 public:
  ArrowWriter(std::span<const ParquetField> fields, std::function<void(std::string_view)> sink)
      : sink_(std::move(sink)) {
    parquet::schema::NodeVector nodes;
    for (const ParquetField& field : fields) nodes.push_back(NodeOf(field));
    const auto root =
        parquet::schema::GroupNode::Make("schema", parquet::Repetition::REQUIRED, nodes);
    writer_ = parquet::ParquetFileWriter::Open(
        outbox_, std::static_pointer_cast<parquet::schema::GroupNode>(root),
        parquet::WriterProperties::Builder()
            .memory_pool(arrow::system_memory_pool())
            ->compression(arrow::Compression::ZSTD)
            ->enable_page_checksum()
            ->build());
  }

  void Write(std::span<const ParquetColumn> columns, size_t rows) override {
    if (group_ == nullptr) group_ = writer_->AppendBufferedRowGroup();
    const unsigned threads = rows * columns.size() < kLeastSharedCells ? 1 : threads_;
    ParallelFor(columns.size(), threads, [&](size_t i) {
      WriteColumn(*group_->column(static_cast<int>(i)), columns[i], rows);
    });
    int64_t bytes = 0;
    for (int i = 0; i < std::ssize(columns); ++i) {
      const parquet::ColumnWriter& writer = *group_->column(i);
      bytes += writer.total_bytes_written() + writer.total_compressed_bytes() +
               writer.estimated_buffered_value_bytes();
    }
    if (group_->num_rows() < kGroupRows && bytes < kGroupBytes) return;
    std::exchange(group_, nullptr)->Close();
    sink_(outbox_->Take());
  }

  void Finish() override {
    writer_->Close();
    sink_(outbox_->Take());
  }

 private:
  const std::function<void(std::string_view)> sink_;
  const unsigned threads_ = std::min(UsableCores(), 4U);
  const std::shared_ptr<Outbox> outbox_ = std::make_shared<Outbox>();
  std::unique_ptr<parquet::ParquetFileWriter> writer_;
  parquet::RowGroupWriter* group_ = nullptr;
};

}  // namespace

std::unique_ptr<ParquetWriter> NewArrowWriter(std::span<const ParquetField> fields,
                                              std::function<void(std::string_view)> sink) {
  return std::make_unique<ArrowWriter>(fields, std::move(sink));
}

}  // namespace quern
