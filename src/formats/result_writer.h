// Writes a query's result in the form that the user asked for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace quern {

enum class ResultFormat : uint8_t { kJson, kJsonLines, kCsv, kTsv, kTable, kParquet };

inline bool HasColumns(ResultFormat format) { return format > ResultFormat::kJsonLines; }

// Such as ".csv", in lower case.
std::string_view ExtensionFor(ResultFormat format);
std::optional<ResultFormat> FormatOfExtension(const std::string& extension);

using ByteSink = std::function<void(std::string_view)>;

class ResultWriter {
 public:
  virtual ~ResultWriter() = default;

  // Gives a format with columns those of these lines too, for a file that is part of a result.
  virtual void Expect(std::string_view /*lines*/) {}

  // The next elements: one or more lines of JSON, each with its newline.
  virtual void Write(std::string lines) = 0;

  // Output that lacks this call is visibly cut short. Formats with columns write nothing before
  // it, since their columns depend on every row.
  virtual void Finish() = 0;
};

constexpr size_t kUnboundedTableWidth = 400;

// A table wider than `table_width` columns is shown one record at a time.
std::unique_ptr<ResultWriter> MakeResultWriter(ResultFormat format, ByteSink sink,
                                               size_t table_width = kUnboundedTableWidth);

using PartSink = std::function<void(uint32_t part, std::string_view bytes)>;

// Writes a result as several files, which all have the same columns.
class PartWriter {
 public:
  virtual ~PartWriter() = default;

  // With no lines, it only says that the part exists. The sink hears of every part.
  virtual void Write(uint32_t part, std::string lines) = 0;
  virtual void Finish() = 0;
};

std::unique_ptr<PartWriter> MakePartWriter(ResultFormat format, PartSink sink);

}  // namespace quern
