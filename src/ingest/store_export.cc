#include "ingest/store_export.h"

#include <array>
#include <atomic>

#include "base/json.h"
#include "base/parallel.h"
#include "base/turns.h"
#include "formats/parquet.h"
#include "ingest/export.h"
#include "store/indexes.h"
#include "store/partition.h"
#include "store/rewrite.h"
#include "store/stored_snapshot.h"
#include "store/string_reader.h"

namespace quern {
namespace {

using Write = std::function<void(std::string_view)>;

constexpr uint32_t kBatchRows = 8192;
// A thread should be able to hold a whole split while it waits for its turn to write.
constexpr uint32_t kSplitRows = 32 << 10;
constexpr size_t kMostHeldBytes = 16 << 20;
constexpr unsigned kMostThreads = 8;

class RecordWriter {
 public:
  virtual ~RecordWriter() = default;

  virtual void Settings(std::string_view json) = 0;
  virtual void Event(const ExportedRow& event) = 0;
  virtual void Profile(const ExportedRow& profile) = 0;
  // `kind` is empty for a row of a mapping table.
  virtual void Link(std::string_view from, std::string_view to, std::string_view kind) = 0;
  // Hands on all that it holds. More records may follow.
  virtual void Flush() = 0;
};

class JsonRecordWriter final : public RecordWriter {
 public:
  explicit JsonRecordWriter(Write write) : write_(std::move(write)) {}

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
  void Flush() override {
    write_(lines_);
    lines_.clear();
  }

 private:
  void EndLine() {
    if ((lines_ += '\n').size() >= kMostHeldBytes) Flush();
  }

  const Write write_;
  std::string lines_;
};

// The columns of Mixpanel's pipelines, in one table. What a row has no use for is null.
class ParquetRecordWriter final : public RecordWriter {
 public:
  ParquetRecordWriter(ParquetWriter& file, std::function<void()> await)
      : file_(file), await_(std::move(await)) {}

  static std::unique_ptr<ParquetWriter> StartFile(const Write& write) {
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
    return WriteParquet(fields, write);
  }

  void Settings(std::string_view json) override { AddRow({{kSettings, json}}); }
  void Event(const ExportedRow& event) override {
    AddRow({{kName, event.name},
            {kId, event.id},
            {kProperties, Braced(event.properties)},
            {kOriginalId, event.original_id == event.id ? "" : event.original_id},
            {kReserved, event.reserved.empty() ? "" : Braced(event.reserved)}});
    columns_[kTime].rows.push_back(rows_ - 1);
    columns_[kTime].integers.push_back(event.time * 1000);
    if (event.sampling_factor == 1) return;
    columns_[kSampling].rows.push_back(rows_ - 1);
    columns_[kSampling].numbers.push_back(event.sampling_factor);
  }
  void Profile(const ExportedRow& profile) override {
    AddRow({{kId, profile.original_id}, {kProperties, Braced(profile.properties)}});
  }
  void Link(std::string_view from, std::string_view to, std::string_view kind) override {
    AddRow({{kId, from}, {kResolvedId, to}, {kLink, kind}});
  }
  void Flush() override {
    if (rows_ > 0) file_.WriteGroup(columns_, std::exchange(rows_, 0), await_);
    columns_ = {};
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
    if (rows_ == 2 * kSplitRows || columns_[kProperties].texts.bytes.size() > kMostHeldBytes)
      Flush();
    for (const auto& [column, text] : cells) {
      if (text.empty()) continue;
      columns_[column].rows.push_back(rows_);
      columns_[column].texts.Add(text);
    }
    ++rows_;
  }

  ParquetWriter& file_;
  const std::function<void()> await_;
  std::array<ParquetCells, kColumns> columns_;
  uint32_t rows_ = 0;
};

// Makes a writer that calls the function before it hands anything on.
using MakeWriter = std::function<std::unique_ptr<RecordWriter>(std::function<void()>)>;

uint64_t WriteSplit(Cursor& cursor, RecordWriter& out) {
  uint64_t count = 0;
  while (const std::optional<RowBatch> batch = cursor.Next()) {
    const Buffer<uint32_t> all = Sequence(batch->rows->size());
    for (size_t at = 0; at < all.size(); at += kSplitRows) {
      const Indexes some = Indexes(all).subspan(at, std::min<size_t>(kSplitRows, all.size() - at));
      ForEachExported(*batch->rows->Select(some), Table::kEvents, {},
                      [&](const ExportedRow& event) { out.Event(event); });
    }
    count += all.size();
  }
  out.Flush();
  return count;
}

// By user, since only that order keeps the events of one time in their order of arrival. A batch
// has a cost for each property, so a wide store gets larger ones.
uint64_t WriteEvents(FileSystem& fs, const std::string& directory, const Snapshot& snapshot,
                     const MakeWriter& make) {
  const bool wide = snapshot.properties(Table::kEvents).size() > 200;
  const Scan scan = {
      .by_user = true, .batch_rows = wide ? kSplitRows : kBatchRows, .split_rows = kSplitRows};
  const std::vector<Split> splits = snapshot.Splits(scan);
  const auto threads = std::min<size_t>({Resources::Of(0, 0).threads, kMostThreads, splits.size()});
  const std::string token = snapshot.token();
  std::atomic<uint64_t> count = 0;
  Turns turns;
  ParallelFor(threads, threads, [&](size_t split) {
    turns.Join([&] {
      const std::shared_ptr<const Snapshot> own = Snapshot::Open(fs, directory, token);
      const std::unique_ptr<RecordWriter> out = make([&] { turns.Await(split); });
      for (; split < splits.size(); split += threads) {
        count += WriteSplit(*own->Read(scan, splits[split]), *out);
        turns.End(split);
      }
    });
  });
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
  const std::unique_ptr<ParquetWriter> parquet =
      options.parquet ? ParquetRecordWriter::StartFile(write) : nullptr;
  const MakeWriter make = [&](std::function<void()> await) -> std::unique_ptr<RecordWriter> {
    if (parquet) return std::make_unique<ParquetRecordWriter>(*parquet, std::move(await));
    return std::make_unique<JsonRecordWriter>([&, await](std::string_view lines) {
      await();
      write(lines);
    });
  };
  const std::unique_ptr<RecordWriter> out = make([] {});
  const Manifest& manifest = snapshot.manifest();
  if (!options.only && (manifest.timezone != "UTC" || !manifest.merge_ids)) {
    out->Settings(ToJson(Value::MakeObject({{"timezone", Value::String(manifest.timezone)},
                                            {"merge_ids", Value::Bool(manifest.merge_ids)}})));
  }
  out->Flush();
  const auto wants = [&](ExportPart part) { return options.only.value_or(part) == part; };
  ExportSummary summary;
  if (wants(ExportPart::kEvents)) summary.events = WriteEvents(fs, directory, snapshot, make);
  if (wants(ExportPart::kProfiles)) summary.profiles = WriteProfiles(snapshot, *out);
  if (wants(ExportPart::kIdentities)) summary.links = WriteLinks(snapshot, *out);
  out->Flush();
  if (parquet) parquet->Finish();
  return summary;
}

}  // namespace quern
