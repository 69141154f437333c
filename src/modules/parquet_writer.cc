// Arrow's own column writer spends time on every null, and takes one row group at a time. So this
// puts its encoders, its page writer and its metadata together itself, with a page for each column.
#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <arrow/util/compression.h>
#include <parquet/column_page.h>
#include <parquet/column_writer.h>
#include <parquet/encoding.h>
#include <parquet/file_writer.h>
#include <parquet/statistics.h>

#include <cstring>

#include "modules/parquet_module.h"

namespace quern {
namespace {

using Type = ParquetField::Type;
using parquet::Encoding;

constexpr auto kCompression = arrow::Compression::ZSTD;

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

// Which rows have a value, as the definition levels that start a page: their size in 32 bits, and
// then runs of equal levels or of packed bits.
std::string EncodeLevels(Indexes present, uint32_t rows) {
  std::string out(sizeof(uint32_t), '\0');
  const auto start_run = [&](uint64_t header) {
    for (; header >= 0x80; header >>= 7) out += static_cast<char>(header | 0x80);
    out += static_cast<char>(header);
  };
  const auto repeat = [&](char level, uint64_t count) {
    if (count == 0) return;
    start_run(count << 1);
    out += level;
  };
  if (present.size() == rows) {
    repeat(1, rows);
  } else if (present.size() < rows / 32) {
    uint32_t next = 0;
    for (const uint32_t row : present) {
      repeat(0, row - std::exchange(next, row + 1));
      repeat(1, 1);
    }
    repeat(0, rows - next);
  } else {
    std::vector<uint8_t> bits((rows + 7) / 8);
    for (const uint32_t row : present) bits[row / 8] |= 1U << (row % 8);
    start_run(bits.size() << 1 | 1);
    out.append(bits.begin(), bits.end());
  }
  const uint32_t size = out.size() - sizeof size;
  std::memcpy(out.data(), &size, sizeof size);
  return out;
}

struct EncodedColumn {
  parquet::EncodedStatistics statistics;
  std::optional<parquet::DictionaryPage> dictionary;
  std::shared_ptr<arrow::Buffer> values;
  std::optional<parquet::DataPageV1> page;
};

// Does nothing if the values are too few or too varied for it to pay.
template <typename Physical>
void TryDictionary(std::span<const typename Physical::c_type> values,
                   const parquet::ColumnDescriptor* column, EncodedColumn& out) {
  constexpr size_t kFewest = 1024;
  constexpr size_t kStep = 8192;
  constexpr int kMostBytes = 1 << 20;
  if (values.size() < kFewest) return;
  const auto encoder = parquet::MakeTypedEncoder<Physical>(Encoding::PLAIN, /*use_dictionary=*/true,
                                                           column, arrow::system_memory_pool());
  const auto& entries = dynamic_cast<parquet::DictEncoder<Physical>&>(*encoder);
  for (size_t done = 0; done < values.size();) {
    const size_t count = std::min(kStep, values.size() - done);
    encoder->Put(&values[done], static_cast<int>(count));
    done += count;
    const bool varied = std::cmp_greater(entries.num_entries(), done - (done / 32));
    if (varied || entries.dict_encoded_size() > kMostBytes) return;
  }
  const auto bytes =
      parquet::AllocateBuffer(arrow::system_memory_pool(), entries.dict_encoded_size());
  entries.WriteDict(bytes->mutable_data());
  out.dictionary.emplace(bytes, entries.num_entries(), Encoding::PLAIN);
  out.values = encoder->FlushValues();
}

template <typename Physical>
EncodedColumn EncodeValues(std::span<const typename Physical::c_type> values, uint32_t rows,
                           const parquet::ColumnDescriptor* column) {
  const auto statistics = parquet::MakeStatistics<Physical>(column, arrow::system_memory_pool());
  statistics->Update(values.data(), std::ssize(values), rows - std::ssize(values));
  EncodedColumn out = {statistics->Encode()};
  out.statistics.ApplyStatSizeLimits(parquet::DEFAULT_MAX_STATISTICS_SIZE);
  out.statistics.set_is_signed(column->sort_order() == parquet::SortOrder::SIGNED);
  if constexpr (!std::is_same_v<Physical, parquet::BooleanType>) {
    TryDictionary<Physical>(values, column, out);
  }
  if (out.dictionary) return out;
  const auto plain = parquet::MakeTypedEncoder<Physical>(Encoding::PLAIN, /*use_dictionary=*/false,
                                                         column, arrow::system_memory_pool());
  plain->Put(values.data(), static_cast<int>(values.size()));
  out.values = plain->FlushValues();
  return out;
}

EncodedColumn EncodeCells(const ParquetCells& cells, uint32_t rows,
                          const parquet::ColumnDescriptor* column) {
  const size_t count = cells.rows.size();
  switch (column->physical_type()) {
    case parquet::Type::BOOLEAN: {
      const auto truths = std::make_unique<bool[]>(count);
      std::ranges::copy(cells.integers, truths.get());
      return EncodeValues<parquet::BooleanType>({truths.get(), count}, rows, column);
    }
    case parquet::Type::INT64:
      return EncodeValues<parquet::Int64Type>(cells.integers, rows, column);
    case parquet::Type::DOUBLE:
      return EncodeValues<parquet::DoubleType>(cells.numbers, rows, column);
    default: {
      std::vector<parquet::ByteArray> texts(count);
      for (size_t i = 0; i < count; ++i) texts[i] = cells.texts[i];
      return EncodeValues<parquet::ByteArrayType>(texts, rows, column);
    }
  }
}

// Moves the column's values into its page.
void CompressPage(Indexes present, uint32_t rows, arrow::util::Codec& codec,
                  EncodedColumn& column) {
  std::string plain = EncodeLevels(present, rows);
  plain += std::string_view(*std::exchange(column.values, nullptr));
  const auto* const bytes = reinterpret_cast<const uint8_t*>(plain.data());
  const auto packed = parquet::AllocateBuffer(arrow::system_memory_pool(),
                                              codec.MaxCompressedLen(std::ssize(plain), bytes));
  PARQUET_ASSIGN_OR_THROW(
      const int64_t size,
      codec.Compress(std::ssize(plain), bytes, packed->size(), packed->mutable_data()));
  PARQUET_THROW_NOT_OK(packed->Resize(size));
  column.page.emplace(packed, rows, column.dictionary ? Encoding::RLE_DICTIONARY : Encoding::PLAIN,
                      Encoding::RLE, Encoding::RLE, plain.size());
}

class ArrowWriter final : public ParquetWriter {
 public:
  ArrowWriter(std::span<const ParquetField> fields, std::function<void(std::string_view)> sink)
      : sink_(std::move(sink)) {
    parquet::schema::NodeVector nodes;
    for (const ParquetField& field : fields) nodes.push_back(NodeOf(field));
    schema_.Init(parquet::schema::GroupNode::Make("schema", parquet::Repetition::REQUIRED, nodes));
    metadata_ = parquet::FileMetaDataBuilder::Make(
        &schema_, parquet::WriterProperties::Builder().compression(kCompression)->build());
    PARQUET_THROW_NOT_OK(outbox_->Write(parquet::kParquetMagic, sizeof parquet::kParquetMagic));
  }

  void WriteGroup(std::span<const ParquetCells> columns, uint32_t rows,
                  const std::function<void()>& await_turn) override {
    const std::unique_ptr<arrow::util::Codec> codec = parquet::GetCodec(kCompression);
    std::vector<EncodedColumn> encoded(columns.size());
    for (int i = 0; i < std::ssize(columns); ++i) {
      encoded[i] = EncodeCells(columns[i], rows, schema_.Column(i));
      CompressPage(columns[i].rows, rows, *codec, encoded[i]);
    }
    await_turn();
    parquet::RowGroupMetaDataBuilder& group = *metadata_->AppendRowGroup();
    int64_t bytes = 0;
    for (const EncodedColumn& column : encoded) bytes += Append(column, *group.NextColumnChunk());
    group.set_num_rows(rows);
    group.Finish(bytes);
    sink_(outbox_->Take());
  }

  void Finish() override {
    parquet::WriteFileMetaData(*metadata_->Finish(), outbox_.get());
    sink_(outbox_->Take());
  }

 private:
  // Returns the size before compression.
  int64_t Append(const EncodedColumn& column, parquet::ColumnChunkMetaDataBuilder& metadata) {
    const auto pages = parquet::PageWriter::Open(
        outbox_, kCompression, &metadata, /*row_group_ordinal=*/-1, /*column_chunk_ordinal=*/-1,
        arrow::system_memory_pool(), /*buffered_row_group=*/false, /*header_encryptor=*/nullptr,
        /*data_encryptor=*/nullptr, /*page_write_checksum_enabled=*/true);
    int64_t bytes = column.dictionary ? pages->WriteDictionaryPage(*column.dictionary) : 0;
    bytes += pages->WriteDataPage(column.page.value());
    metadata.SetStatistics(column.statistics);
    pages->Close(column.dictionary.has_value(), /*fallback=*/false);
    return bytes;
  }

  const std::function<void(std::string_view)> sink_;
  const std::shared_ptr<Outbox> outbox_ = std::make_shared<Outbox>();
  parquet::SchemaDescriptor schema_;
  std::unique_ptr<parquet::FileMetaDataBuilder> metadata_;
};

}  // namespace

std::unique_ptr<ParquetWriter> NewArrowWriter(std::span<const ParquetField> fields,
                                              std::function<void(std::string_view)> sink) {
  return std::make_unique<ArrowWriter>(fields, std::move(sink));
}

}  // namespace quern
