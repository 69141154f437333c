// Parquet files, as batches of plain columns. Arrow does the work, in a module that is loaded on
// first use (src/modules).
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "store/text_list.h"

namespace quern {

struct ParquetField {
  enum class Type : uint8_t {
    kBool,      // In `integers`, as 0 or 1.
    kInteger,   // In `integers`.
    kUnsigned,  // In `integers`, as the bits of a uint64_t. Only read.
    kTime,      // In `integers`, as microseconds since 1970. A date is its midnight.
    kNumber,    // In `numbers`. Also floats and decimals.
    kText,      // Also UUIDs and times of day. Bytes that are not UTF-8 are read as hexadecimal.
    kJson,      // JSON text: a column of that logical type, or lists, structs and maps.
  };

  std::string name;
  Type type = Type::kText;
  bool utc = true;  // For kTime: false if the digits are those of some wall clock.
};

// A batch of one field's values. What a null row holds is unspecified.
struct ParquetColumn {
  Buffer<uint8_t> nulls;  // 1 at each null row. May be empty if there is none.
  Buffer<int64_t> integers;
  Buffer<double> numbers;
  // For kText and kJson: the file's dictionary, and an index into it for each row. If `entries` is
  // empty, there is a text for each row.
  std::vector<std::string_view> texts;
  Buffer<uint32_t> entries;

  bool null(size_t row) const { return !nulls.empty() && nulls[row] != 0; }
  uint32_t entry(size_t row) const { return entries.empty() ? row : entries[row]; }
  std::string_view text(size_t row) const { return texts[entry(row)]; }
};

// Damage throws kBadInput, which does not name the file. Any thread may call any method.
class ParquetReader {
 public:
  // The columns and their texts last until it returns. It returns whether to go on.
  using Take = std::function<bool(std::span<const ParquetColumn> columns, size_t rows)>;

  virtual ~ParquetReader() = default;

  virtual const std::vector<ParquetField>& fields() const = 0;
  // The number of rows in each row group.
  virtual const std::vector<uint64_t>& groups() const = 0;
  // Reads these distinct fields of one row group, at most `batch_rows` at a time.
  virtual void Read(size_t group, Indexes fields, size_t batch_rows, const Take& take) const = 0;
};

// One field's values in a row group that is to be written. A null takes no room, and no time.
struct ParquetCells {
  Buffer<uint32_t> rows;  // Those that have a value, ascending.
  // The values are in one of these.
  Buffer<int64_t> integers;
  Buffer<double> numbers;
  TextList texts;
};

// Compresses with zstd. An error of the sink passes through.
class ParquetWriter {
 public:
  virtual ~ParquetWriter() = default;

  // Encodes a row group, calls `await_turn`, and writes it. Threads may do this at once, as long as
  // only one is past its wait. There is a column for each field, and each is under 2 GiB.
  virtual void WriteGroup(std::span<const ParquetCells> columns, uint32_t rows,
                          const std::function<void()>& await_turn) = 0;
  // The file is not valid without this.
  virtual void Finish() = 0;
};

inline bool IsParquet(std::string_view head) {
  return head.starts_with("PAR1\x15") ||
         (head.starts_with("PAR1") && head.substr(0, 64).find('\x19') != std::string_view::npos);
}

// `file` is all of the file, as from FileSystem::Map, and outlives the reader. If there is a
// `fetch`, it is called with each part of the file before that is read.
using FetchBytes = std::function<void(std::string_view)>;
std::unique_ptr<ParquetReader> ReadParquet(std::string_view file, FetchBytes fetch = nullptr);

std::unique_ptr<ParquetWriter> WriteParquet(std::span<const ParquetField> fields,
                                            std::function<void(std::string_view)> sink);

}  // namespace quern
