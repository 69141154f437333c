#include "ingest/store_export.h"

#include <array>

#include "base/json.h"
#include "formats/parquet.h"
#include "ingest/export.h"
#include "store/indexes.h"
#include "store/rewrite.h"
#include "store/stored_snapshot.h"
#include "store/string_reader.h"

namespace quern {
namespace {

using Write = std::function<void(std::string_view)>;

constexpr uint32_t kBatchRows = 8192;

class RecordWriter {
 public:
  virtual ~RecordWriter() = default;

  virtual void Settings(std::string_view json) = 0;
  virtual void Event(const ExportedRow& event) = 0;
  virtual void Profile(const ExportedRow& profile) = 0;
  // `kind` is empty for a row of a mapping table.
  virtual void Link(std::string_view from, std::string_view to, std::string_view kind) = 0;
  virtual void Finish() = 0;
};

class JsonRecordWriter final : public RecordWriter {
 public:
  explicit JsonRecordWriter(const Write& write) : write_(write) {}

  void Settings(std::string_view json) override {
    lines_ += fmt::format(R"({{"{}":{}}})", kSettingsField, json);
    EndLine();
  }
  void Event(const ExportedRow& event) override {
    AppendEventJson(event, {.time_in_ms = true, .lossless = true}, lines_);
    EndLine();
  }
  void Profile(const ExportedRow& profile) override {
    AppendProfileJson(profile.original_id, profile.properties, lines_);
    EndLine();
  }
  void Link(std::string_view from, std::string_view to, std::string_view kind) override {
    AppendJsonString(from, lines_ += R"({"distinct_id":)");
    AppendJsonString(to, lines_ += R"(,"resolved_distinct_id":)");
    if (!kind.empty()) lines_ += fmt::format(R"(,"{}":"{}")", kLinkField, kind);
    lines_ += '}';
    EndLine();
  }
  void Finish() override { write_(lines_); }

 private:
  void EndLine() {
    if ((lines_ += '\n').size() < 256 << 10) return;
    write_(lines_);
    lines_.clear();
  }

  const Write& write_;
  std::string lines_;
};

// The columns of Mixpanel's pipelines, in one table. What a row has no use for is null.
class ParquetRecordWriter final : public RecordWriter {
 public:
  explicit ParquetRecordWriter(const Write& write) {
    using Type = ParquetField::Type;
    const std::array<ParquetField, kColumns> fields = {{
        {"event_name"},
        {"time", Type::kTime},
        {"distinct_id"},
        {"properties", Type::kJson},
        {"sampling_factor", Type::kNumber},
        {std::string(kOriginalIdField)},
        {std::string(kReservedField), Type::kJson},
        {"resolved_distinct_id"},
        {std::string(kLinkField)},
        {std::string(kSettingsField), Type::kJson},
    }};
    writer_ = WriteParquet(fields, write);
  }

  void Settings(std::string_view json) override { AddRow({{kSettings, json}}); }
  void Event(const ExportedRow& event) override {
    AddRow({{kName, event.name},
            {kId, event.id},
            {kProperties, Braced(event.properties)},
            {kOriginalId, event.original_id == event.id ? "" : event.original_id},
            {kReserved, event.reserved.empty() ? "" : Braced(event.reserved)}});
    columns_[kTime].nulls.back() = 0;
    columns_[kTime].integers.back() = event.time * 1000;
    columns_[kSampling].nulls.back() = event.sampling_factor == 1 ? 1 : 0;
    columns_[kSampling].numbers.back() = event.sampling_factor;
  }
  void Profile(const ExportedRow& profile) override {
    AddRow({{kId, profile.original_id}, {kProperties, Braced(profile.properties)}});
  }
  void Link(std::string_view from, std::string_view to, std::string_view kind) override {
    AddRow({{kId, from}, {kResolvedId, to}, {kLink, kind}});
  }
  void Finish() override {
    Flush();
    writer_->Finish();
  }

 private:
  enum Column : uint8_t {
    kName,
    kTime,
    kId,
    kProperties,
    kSampling,
    kOriginalId,
    kReserved,
    kResolvedId,
    kLink,
    kSettings,
    kColumns
  };

  static std::string Braced(std::string_view members) {
    return fmt::format("{{{}}}", members.substr(members.empty() ? 0 : 1));
  }

  // An empty text is a null.
  void AddRow(std::initializer_list<std::pair<Column, std::string_view>> cells) {
    if (rows_ == kBatchRows || texts_[kProperties].bytes.size() > 16 << 20) Flush();
    ++rows_;
    for (const auto& [column, text] : cells) texts_[column].Add(text);
    for (size_t column = 0; column < kColumns; ++column) {
      texts_[column].Resize(rows_);
      columns_[column].nulls.push_back(texts_[column][rows_ - 1].empty() ? 1 : 0);
    }
    columns_[kTime].integers.push_back(0);
    columns_[kSampling].numbers.push_back(0);
  }

  void Flush() {
    for (size_t column = 0; column < kColumns; ++column) {
      for (size_t row = 0; row < rows_; ++row)
        columns_[column].texts.push_back(texts_[column][row]);
    }
    if (rows_ > 0) writer_->Write(columns_, std::exchange(rows_, 0));
    columns_ = {};
    texts_ = {};
  }

  std::unique_ptr<ParquetWriter> writer_;
  std::array<ParquetColumn, kColumns> columns_;
  std::array<TextList, kColumns> texts_;
  size_t rows_ = 0;
};

// By user, since only that order keeps the events of one time in their order of arrival.
uint64_t WriteEvents(const StoredSnapshot& snapshot, RecordWriter& out) {
  const Scan scan = {.by_user = true};
  uint64_t count = 0;
  for (const Split& split : snapshot.Splits(scan)) {
    const std::unique_ptr<Cursor> cursor = snapshot.Read(scan, split);
    while (const std::optional<RowBatch> batch = cursor->Next()) {
      const Buffer<uint32_t> all = Sequence(batch->rows->size());
      for (size_t at = 0; at < all.size(); at += 8 * kBatchRows) {
        const Indexes some =
            Indexes(all).subspan(at, std::min<size_t>(8 * kBatchRows, all.size() - at));
        ForEachExported(*batch->rows->Select(some), Table::kEvents, {},
                        [&](const ExportedRow& event) { out.Event(event); });
      }
      count += all.size();
    }
  }
  return count;
}

// With those that another profile of the same user hides from queries.
uint64_t WriteProfiles(const StoredSnapshot& snapshot, RecordWriter& out) {
  uint64_t count = 0;
  for (uint32_t position = 0; position < snapshot.manifest().segments.size(); ++position) {
    const Segment& segment = snapshot.segment(position);
    if (segment.stored().table != Table::kPeople) continue;
    for (uint32_t begin = 0; begin < segment.stored().rows; begin += kBatchRows) {
      const StoredRows rows(snapshot, Table::kPeople, LiveRows(segment, begin, kBatchRows));
      ForEachExported(rows, Table::kPeople, {}, [&](const ExportedRow& row) { out.Profile(row); });
      count += rows.size();
    }
  }
  return count;
}

uint64_t WriteLinks(const StoredSnapshot& snapshot, RecordWriter& out) {
  const StringReader ids(snapshot.files(), snapshot.manifest().ids());
  for (const Blob& blob : snapshot.manifest().links) {
    for (const Link& link : snapshot.files().Open(blob).Array<Link>()) {
      out.Link(ids[link.from - 1], ids[link.to - 1],
               link.source == Link::kMapping      ? ""
               : link.source == Link::kIdentified ? "identified"
                                                  : "merged");
    }
  }
  return SizeOf(snapshot.manifest().links) / sizeof(Link);
}

}  // namespace

ExportSummary ExportStore(FileSystem& fs, const std::string& directory,
                          const ExportOptions& options, const Write& write) {
  const StoredSnapshot snapshot(Version::Require({fs, directory}));
  std::unique_ptr<RecordWriter> out = std::make_unique<JsonRecordWriter>(write);
  if (options.parquet) out = std::make_unique<ParquetRecordWriter>(write);
  const Manifest& manifest = snapshot.manifest();
  if (!options.only && (manifest.timezone != "UTC" || !manifest.merge_ids)) {
    out->Settings(ToJson(Value::MakeObject({{"timezone", Value::String(manifest.timezone)},
                                            {"merge_ids", Value::Bool(manifest.merge_ids)}})));
  }
  const auto wants = [&](ExportPart part) { return options.only.value_or(part) == part; };
  ExportSummary summary;
  if (wants(ExportPart::kEvents)) summary.events = WriteEvents(snapshot, *out);
  if (wants(ExportPart::kProfiles)) summary.profiles = WriteProfiles(snapshot, *out);
  if (wants(ExportPart::kIdentities)) summary.links = WriteLinks(snapshot, *out);
  out->Finish();
  return summary;
}

}  // namespace quern
