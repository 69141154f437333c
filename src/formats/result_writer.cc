#include "formats/result_writer.h"

#include <utility>

#include "formats/csv_writer.h"
#include "formats/table_writer.h"

namespace quern {
namespace {

class JsonWriter : public ResultWriter {
 public:
  explicit JsonWriter(ByteSink sink) : sink_(std::move(sink)) {}

  void Write(std::string lines) override {
    lines.pop_back();
    // Unlike std::replace, this stores every byte, and so is vectorised.
    for (char& byte : lines) byte = byte == '\n' ? ',' : byte;
    sink_(std::exchange(empty_, false) ? "[" : ",");
    sink_(lines);
  }

  void Finish() override { sink_(empty_ ? "[]\n" : "]\n"); }

 private:
  const ByteSink sink_;
  bool empty_ = true;
};

class JsonLinesWriter : public ResultWriter {
 public:
  explicit JsonLinesWriter(ByteSink sink) : sink_(std::move(sink)) {}

  void Write(std::string lines) override { sink_(lines); }
  void Finish() override {}

 private:
  const ByteSink sink_;
};

}  // namespace

std::unique_ptr<ResultWriter> MakeResultWriter(ResultFormat format, ByteSink sink,
                                               size_t table_width) {
  switch (format) {
    case ResultFormat::kJsonLines:
      return std::make_unique<JsonLinesWriter>(std::move(sink));
    case ResultFormat::kCsv:
      return std::make_unique<CsvWriter>(std::move(sink), ',');
    case ResultFormat::kTsv:
      return std::make_unique<CsvWriter>(std::move(sink), '\t');
    case ResultFormat::kTable:
      return std::make_unique<TableWriter>(std::move(sink), table_width);
    default:
      return std::make_unique<JsonWriter>(std::move(sink));
  }
}

}  // namespace quern
