#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "formats/module.h"
#include "modules/parquet_module.h"

namespace quern {
namespace {

[[noreturn]] void ThrowUnreadable(std::string_view reason) {
  throw Error(ErrorCode::kBadInput, "the Parquet data is damaged, cut short or unsupported: {}",
              reason);
}

void Require(const arrow::Status& status) {
  if (!status.ok()) ThrowUnreadable(status.message());
}

template <typename T>
T Require(arrow::Result<T> result) {
  Require(result.status());
  return result.MoveValueUnsafe();
}

void CollectLeaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const parquet::arrow::SchemaField& child : field.children) CollectLeaves(child, leaves);
}

// A writer gives up on a dictionary that grows large, and Arrow would then build one again.
bool HasUsefulDictionary(const parquet::ColumnChunkMetaData& chunk) {
  return chunk.type() == parquet::Type::BYTE_ARRAY && chunk.has_dictionary_page() &&
         chunk.data_page_offset() - chunk.dictionary_page_offset() < (64 << 10) &&
         std::ranges::none_of(
             chunk.encoding_stats(),
             [](const parquet::PageEncodingStats& pages) {
               return pages.page_type != parquet::PageType::DICTIONARY_PAGE &&
                      pages.encoding != parquet::Encoding::RLE_DICTIONARY &&
                      pages.encoding != parquet::Encoding::PLAIN_DICTIONARY;
             });
}

// Parquet's reader takes the footer and each column of a row group by ReadAt.
class FetchedFile final : public arrow::io::RandomAccessFile {
 public:
  FetchedFile(std::string_view bytes, FetchBytes fetch) : bytes_(bytes), fetch_(std::move(fetch)) {}

  using RandomAccessFile::ReadAt;
  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(int64_t position, int64_t size) override {
    return ReadAt(position, size, true);
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(int64_t position, int64_t size,
                                                       bool /*allow_short_read*/) override {
    if (position < 0 || size < 0 || std::cmp_greater(size, bytes_.size() - position) ||
        std::cmp_greater(position, bytes_.size())) {
      return arrow::Status::Invalid("it refers to bytes that it does not have");
    }
    const std::string_view part = bytes_.substr(position, size);
    if (fetch_) fetch_(part);
    return std::make_shared<arrow::Buffer>(part);
  }
  arrow::Result<int64_t> GetSize() override { return static_cast<int64_t>(bytes_.size()); }
  bool supports_zero_copy() const override { return true; }

  arrow::Result<int64_t> Read(int64_t, void*) override { return Unused(); }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t) override { return Unused(); }
  arrow::Result<int64_t> Tell() const override { return Unused(); }
  arrow::Status Seek(int64_t) override { return Unused(); }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  static arrow::Status Unused() { return arrow::Status::NotImplemented("reading in sequence"); }

  const std::string_view bytes_;
  const FetchBytes fetch_;
};

class ArrowReader final : public ParquetReader {
 public:
  ArrowReader(std::string_view file, FetchBytes fetch)
      : file_(std::make_shared<FetchedFile>(file, std::move(fetch))) {
    const auto reader = Open(Properties());
    metadata_ = reader->parquet_reader()->metadata();
    for (const parquet::arrow::SchemaField& column : reader->manifest().schema_fields) {
      const arrow::DataType& type = *column.field->type();
      ParquetField& field = fields_.emplace_back(column.field->name(), TypeOf(type));
      CollectLeaves(column, leaves_.emplace_back());
      if (!column.is_leaf()) continue;
      const parquet::ColumnDescriptor& leaf = *metadata_->schema()->Column(column.column_index);
      if (leaf.logical_type()->is_JSON()) field.type = ParquetField::Type::kJson;
      field.utc = leaf.physical_type() == parquet::Type::INT96 ||
                  (type.id() == arrow::Type::TIMESTAMP &&
                   !static_cast<const arrow::TimestampType&>(type).timezone().empty());
    }
    for (int group = 0; group < metadata_->num_row_groups(); ++group) {
      groups_.push_back(metadata_->RowGroup(group)->num_rows());
    }
  }

  const std::vector<ParquetField>& fields() const override { return fields_; }
  const std::vector<uint64_t>& groups() const override { return groups_; }

  void Read(size_t group, Indexes fields, size_t batch_rows, const Take& take) const override try {
    parquet::ArrowReaderProperties properties = Properties();
    properties.set_batch_size(static_cast<int64_t>(batch_rows));
    const auto chunks = metadata_->RowGroup(static_cast<int>(group));
    std::vector<int> leaves;
    for (const uint32_t field : fields) {
      for (const int leaf : leaves_[field]) {
        leaves.push_back(leaf);
        properties.set_read_dictionary(leaf, fields_[field].type == ParquetField::Type::kText &&
                                                 HasUsefulDictionary(*chunks->ColumnChunk(leaf)));
      }
    }
    const auto reader = Open(properties);
    const auto batches = Require(reader->GetRecordBatchReader({static_cast<int>(group)}, leaves));
    std::vector<ParquetColumn> columns(fields.size());
    std::vector<std::string> scratch(fields.size());
    uint64_t rows = 0;
    while (const std::shared_ptr<arrow::RecordBatch> batch = Require(batches->Next())) {
      Require(batch->Validate());
      for (size_t i = 0; i < columns.size(); ++i) {
        ConvertArray(*batch->column(static_cast<int>(i)), columns[i], scratch[i]);
      }
      if (!take(columns, batch->num_rows())) return;
      rows += batch->num_rows();
    }
    if (rows != groups_[group]) ThrowUnreadable("a row group lacks some of its rows");
  } catch (const parquet::ParquetException& error) {
    ThrowUnreadable(error.what());
  }

 private:
  static parquet::ArrowReaderProperties Properties() {
    parquet::ArrowReaderProperties properties(/*use_threads=*/false);
    properties.set_pre_buffer(false);
    properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
    properties.set_arrow_extensions_enabled(false);
    return properties;
  }

  std::unique_ptr<parquet::arrow::FileReader> Open(
      const parquet::ArrowReaderProperties& properties) const {
    parquet::ReaderProperties pages(arrow::system_memory_pool());
    pages.set_page_checksum_verification(true);
    parquet::arrow::FileReaderBuilder builder;
    Require(builder.Open(file_, pages, metadata_));
    return Require(
        builder.memory_pool(arrow::system_memory_pool())->properties(properties)->Build());
  }

  std::shared_ptr<FetchedFile> file_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::vector<ParquetField> fields_;
  std::vector<std::vector<int>> leaves_;  // Parquet's columns, for each field.
  std::vector<uint64_t> groups_;
};

}  // namespace

std::unique_ptr<ParquetReader> NewArrowReader(std::string_view file, FetchBytes fetch) try {
  return std::make_unique<ArrowReader>(file, std::move(fetch));
} catch (const parquet::ParquetException& error) {
  ThrowUnreadable(error.what());
}

}  // namespace quern

extern "C" const quern::ParquetModule quern_module = {quern::NewArrowReader, quern::NewArrowWriter};
