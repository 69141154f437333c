#include "formats/result_writer.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "formats/chart_writer.h"
#include "formats/csv_writer.h"
#include "formats/parquet_grid_writer.h"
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

// In the order of ResultFormat.
constexpr std::array<std::string_view, 6> kExtensions = {".json", ".jsonl", ".csv",
                                                         ".tsv",  ".txt",   ".parquet"};

std::unique_ptr<GridWriter> MakeGridWriter(ResultFormat format, ByteSink sink, size_t table_width) {
  if (format == ResultFormat::kParquet) return std::make_unique<ParquetGridWriter>(std::move(sink));
  if (format == ResultFormat::kTable) {
    return std::make_unique<TableWriter>(std::move(sink), table_width);
  }
  return std::make_unique<CsvWriter>(std::move(sink), format == ResultFormat::kCsv ? ',' : '\t');
}

class JsonParts : public PartWriter {
 public:
  JsonParts(ResultFormat format, PartSink sink) : format_(format), sink_(std::move(sink)) {}

  void Write(uint32_t part, std::string lines) override {
    std::unique_ptr<ResultWriter>& writer = writers_[part];
    if (!writer) {
      writer = MakeResultWriter(format_, std::bind_front(sink_, part));
      sink_(part, "");
    }
    if (!lines.empty()) writer->Write(std::move(lines));
  }

  void Finish() override {
    for (const auto& [part, writer] : writers_) writer->Finish();
  }

 private:
  const ResultFormat format_;
  const PartSink sink_;
  std::map<uint32_t, std::unique_ptr<ResultWriter>> writers_;
};

class GridParts : public PartWriter {
 public:
  GridParts(ResultFormat format, PartSink sink) : format_(format), sink_(std::move(sink)) {}

  void Write(uint32_t part, std::string lines) override {
    parts_.insert(part);
    grid_.SelectPart(part);
    if (!lines.empty()) grid_.Add(std::move(lines));
  }

  void Finish() override {
    for (const uint32_t part : parts_) {
      grid_.SelectPart(part);
      sink_(part, "");
      MakeGridWriter(format_, std::bind_front(sink_, part), kUnboundedTableWidth)->Print(grid_);
    }
  }

 private:
  const ResultFormat format_;
  const PartSink sink_;
  std::set<uint32_t> parts_;
  Grid grid_;
};

}  // namespace

std::string_view ExtensionFor(ResultFormat format) {
  return kExtensions[static_cast<size_t>(format)];
}

std::optional<ResultFormat> FormatOfExtension(const std::string& extension) {
  const auto found = std::ranges::find(kExtensions, extension == ".ndjson" ? ".jsonl" : extension);
  if (found == kExtensions.end()) return {};
  return static_cast<ResultFormat>(found - kExtensions.begin());
}

std::unique_ptr<ResultWriter> MakeResultWriter(ResultFormat format, ByteSink sink,
                                               size_t table_width) {
  if (format == ResultFormat::kTable) {
    return MakeChartWriter(sink, table_width, MakeGridWriter(format, sink, table_width));
  }
  if (HasColumns(format)) return MakeGridWriter(format, std::move(sink), table_width);
  if (format == ResultFormat::kJson) return std::make_unique<JsonWriter>(std::move(sink));
  return std::make_unique<JsonLinesWriter>(std::move(sink));
}

std::unique_ptr<PartWriter> MakePartWriter(ResultFormat format, PartSink sink) {
  if (HasColumns(format)) return std::make_unique<GridParts>(format, std::move(sink));
  return std::make_unique<JsonParts>(format, std::move(sink));
}

}  // namespace quern
