#include "ingest/file_stage.h"

#include <atomic>
#include <deque>
#include <mutex>

#include "base/parallel.h"
#include "formats/csv_reader.h"
#include "ingest/mixpanel.h"
#include "ingest/plain.h"

namespace quern {
namespace {

constexpr size_t kShownRejections = 5;

// What one chunk came to. Its lines count from 0, as those before it may not be counted yet.
struct ParsedChunk {
  struct Fault {
    size_t line;
    std::string reason;
  };

  PlainColumns columns;
  std::vector<StagedBatch> batches;
  TimeEvidence evidence;
  bool has_plain_ids = false;
  uint64_t rows = 0;
  uint64_t plain_rows = 0;
  uint64_t lines = 0;
  uint64_t rejected = 0;
  std::vector<Fault> faults;
  bool fatal = false;  // Whether the last fault ends the import.
};

class ChunkParser final : public RecordSink {
 public:
  ChunkParser(std::string_view text, const ImportOptions& options, ParsedChunk& out)
      : text_(text),
        options_(options),
        out_(out),
        rows_(options.epoch_unit),
        mixpanel_(rows_),
        plain_(options, out.columns, rows_) {}

  void Parse(const TextFormat& format, Spill& spill) && {
    format.Parse(text_, *this);
    out_.lines = CountLineEnds(text_);
    out_.rows = rows_.rows() + out_.rejected;
    out_.evidence = rows_.evidence();
    out_.has_plain_ids = rows_.has_plain_ids();
    out_.batches = std::move(rows_).Finish(spill);
  }

  void Add(const Record& record) override {
    if (!out_.columns.Claims(record) && mixpanel_.Read(record)) return;
    plain_.Read(record);
    ++out_.plain_rows;
  }

  bool Reject(std::string_view source, std::string_view reason) override {
    if (++out_.rejected <= kShownRejections) {
      out_.faults.push_back({CountLineEnds({text_.data(), source.data()}), std::string(reason)});
    }
    out_.fatal = !options_.skip_bad_rows;
    return !out_.fatal;
  }

 private:
  const std::string_view text_;
  const ImportOptions& options_;
  ParsedChunk& out_;
  RowCollector rows_;
  MixpanelReader mixpanel_;
  PlainReader plain_;
};

void DropDecimalZeros(StagedStrings& ids, Spill& spill) {
  const TextList old = ids.texts.Take();
  TextList texts;
  for (size_t i = 0; i < old.size(); ++i) {
    texts.Add(old[i].substr(0, old[i].size() - (IsDecimalId(old[i]) ? 2 : 0)));
  }
  ids.texts = {spill, std::move(texts)};
}

class FileStage {
 public:
  explicit FileStage(const StageSetup& setup) : setup_(setup), columns_(setup.options) {}

  StagedFile Run(ByteStream& content) && {
    TextReader reader(content, setup_.options.encoding, setup_.chunk_size);
    ChooseFormat(reader);
    if (!format_) return {};
    ParallelFor(setup_.threads, setup_.threads, [&](size_t) {
      try {
        Work(reader);
      } catch (...) {
        stop_ = true;
        throw;
      }
    });
    for (ParsedChunk& chunk : chunks_) Collect(chunk);
    Conclude();
    return std::move(staged_);
  }

 private:
  void ChooseFormat(TextReader& reader) {
    const std::string_view head = Trim(reader.head());
    format_ = DetectJson(head);
    if (format_ || head.empty()) return;
    if (head.find('\0') != std::string_view::npos) {
      throw Error(ErrorCode::kBadInput,
                  "this is not JSON or CSV text. If it is, name its --encoding");
    }
    RejectExportNotice(head);
    CsvTable table =
        DetectCsv(reader.head(), {.score = [&](auto cells) { return columns_.Score(cells); }});
    format_ = std::move(table.format);
    line_ += CountLineEnds(reader.head().substr(0, table.header_end));
    reader.Skip(table.header_end);
    std::vector<Field> header;
    for (const std::string& column : table.columns) header.push_back({column});
    if (FindField(header, "properties") || FindField(header, "resolved_distinct_id")) return;
    columns_.Resolve(header);
    columns_.RequireComplete(/*anonymous=*/false);
  }

  void Work(TextReader& reader) {
    Buffer<char> buffer;
    while (true) {
      std::unique_lock lock(mutex_);
      if (stop_) return;
      ParsedChunk& chunk = chunks_.emplace_back(columns_);
      std::string_view text;
      try {
        text = reader.Next(*format_, buffer);
      } catch (const Error& error) {
        if (error.code() != ErrorCode::kBadInput) throw;
        chunk.faults.push_back({0, error.what()});
        chunk.fatal = true;
      }
      if (text.empty()) stop_ = true;
      if (text.empty()) return;
      lock.unlock();
      ChunkParser(text, setup_.options, chunk).Parse(*format_, setup_.spill);
      if (chunk.fatal) stop_ = true;
      setup_.on_rows(chunk.rows);
    }
  }

  void Collect(ParsedChunk& chunk) {
    columns_.Merge(chunk.columns);
    // If no row at all could be read, the missing column is the fault.
    if (chunk.fatal && columns_.used() && staged_.rows + chunk.rows == 1) {
      columns_.RequireComplete(/*anonymous=*/true);
    }
    for (const ParsedChunk::Fault& fault : chunk.faults) {
      const std::string text = fmt::format("line {}: {}", line_ + fault.line, fault.reason);
      if (chunk.fatal) {
        throw Error(ErrorCode::kBadInput, "{}\nNothing was imported.{}", text,
                    chunk.rejected > 0 ? " To leave out such rows, add --skip-bad-rows." : "");
      }
      if (staged_.rejections.size() < kShownRejections) staged_.rejections.push_back(text);
    }
    line_ += chunk.lines;
    plain_rows_ += chunk.plain_rows;
    staged_.rows += chunk.rows;
    staged_.rejected += chunk.rejected;
    evidence_.Merge(chunk.evidence);
    has_plain_ids_ = has_plain_ids_ || chunk.has_plain_ids;
    std::ranges::move(chunk.batches, std::back_inserter(staged_.batches));
  }

  void Conclude() {
    // A stray record in a vendor's file is a bad row, and no reason to ask for columns.
    if (plain_rows_ > 0 || (columns_.used() && staged_.rows == staged_.rejected)) {
      columns_.RequireComplete(/*anonymous=*/false);
    }
    if (plain_rows_ > 0 && evidence_.AreDayNumbers() && !setup_.options.epoch_unit) {
      throw Error(ErrorCode::kBadInput,
                  "its times look like a spreadsheet's day numbers. Format that column as dates "
                  "and save it again, or if they are seconds since 1970, add --epoch-unit s");
    }
    if (const std::string note = columns_.Describe(); !note.empty()) staged_.notes.push_back(note);
    const auto clock =
        std::make_shared<Clock>(setup_.zone, evidence_, setup_.options, staged_.notes);
    for (StagedBatch& batch : staged_.batches) {
      batch.clock = clock;
      if (!has_plain_ids_) DropDecimalZeros(batch.ids, setup_.spill);
    }
  }

  const StageSetup& setup_;
  PlainColumns columns_;
  std::unique_ptr<TextFormat> format_;

  std::mutex mutex_;
  std::atomic<bool> stop_ = false;
  std::deque<ParsedChunk> chunks_;

  uint64_t line_ = 1;
  uint64_t plain_rows_ = 0;
  TimeEvidence evidence_;
  bool has_plain_ids_ = false;
  StagedFile staged_;
};

}  // namespace

StagedFile StageFile(ByteStream& content, const StageSetup& setup) {
  return FileStage(setup).Run(content);
}

}  // namespace quern
