// Writes a query's result in the form that the user asked for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace quern {

enum class ResultFormat : uint8_t { kJson, kJsonLines, kCsv, kTsv, kTable };

using ByteSink = std::function<void(std::string_view)>;

class ResultWriter {
 public:
  virtual ~ResultWriter() = default;

  // The next elements: one or more lines of JSON, each with its newline.
  virtual void Write(std::string lines) = 0;

  // Output that lacks this call is visibly cut short. CSV, TSV and tables write nothing before it,
  // since their columns depend on every row.
  virtual void Finish() = 0;
};

constexpr size_t kUnboundedTableWidth = 400;

// A table wider than `table_width` columns is shown one record at a time.
std::unique_ptr<ResultWriter> MakeResultWriter(ResultFormat format, ByteSink sink,
                                               size_t table_width = kUnboundedTableWidth);

}  // namespace quern
