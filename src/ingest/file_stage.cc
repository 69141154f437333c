#include "ingest/file_stage.h"

#include <atomic>
#include <deque>
#include <mutex>

#include "base/parallel.h"
#include "formats/csv_reader.h"
#include "formats/parquet_records.h"
#include "ingest/vendors/vendor.h"

namespace quern {
namespace {

constexpr size_t kOrdersPerChunk = 4096;

// Looks through the first rows of a table for WooCommerce's lists of products.
class ProductsFinder final : public RecordSink {
 public:
  void Add(const Record& record) override { column = column ? column : FindProductsColumn(record); }
  bool Reject(std::string_view /*source*/, std::string_view /*reason*/) override { return true; }

  std::optional<size_t> column;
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
  explicit FileStage(const StageSetup& setup)
      : setup_(setup), chunk_setup_{setup.options, setup.spill}, columns_(setup.options) {}

  void ReadText(ByteStream& content) {
    TextReader reader(content, setup_.options.encoding, setup_.chunk_size);
    ChooseFormat(reader);
    if (!format_) return;
    ParallelFor(setup_.threads, setup_.threads, [&](size_t) {
      try {
        Work(reader);
      } catch (...) {
        stop_ = true;
        throw;
      }
    });
  }

  void ReadRowGroups(const ParquetReader& reader) {
    std::vector<std::string> names;
    for (const ParquetField& field : reader.fields()) names.push_back(field.name);
    if (!setup_.options.transform) RequireColumns(names);
    while (chunks_.size() < reader.groups().size()) chunks_.emplace_back(columns_);
    ParallelFor(chunks_.size(), setup_.threads, [&](size_t group) {
      if (stop_) return;
      Parse("", [&](RecordSink& sink) { ParseParquet(reader, group, sink); }, chunks_[group]);
    });
  }

  StagedFile Finish() && {
    CollectChunks();
    JoinOrders();
    Conclude();
    return std::move(staged_);
  }

 private:
  void Parse(std::string_view text, const std::function<void(RecordSink&)>& read,
             ParsedChunk& chunk) {
    ParseChunk(chunk_setup_, text, read, chunk);
    if (chunk.fatal) stop_ = true;
    setup_.on_rows(chunk.rows);
  }

  void ChooseFormat(TextReader& reader) {
    const std::string_view head = Trim(reader.head());
    format_ = DetectJson(head);
    if (format_ || head.empty()) return;
    if (head.find('\0') != std::string_view::npos) {
      throw Error(ErrorCode::kBadInput,
                  "this is not Parquet, or JSON or CSV text. If it is text, name its --encoding");
    }
    RejectExportNotice(head);
    CsvTable table = DetectCsv(reader.head(), {[&](auto cells) { return columns_.Score(cells); }});
    format_ = std::move(table.format);
    lines_ += CountLineEnds(reader.head().substr(0, table.header_end));
    reader.Skip(table.header_end);
    if (setup_.options.transform) return;
    std::string rows(reader.head().substr(0, 64 << 10));
    const size_t size = rows.size();
    ProductsFinder products;
    format_->Parse({rows.append(TextReader::kPadding, '\0').data(), size}, products);
    chunk_setup_.products_column = products.column;
    RequireColumns(table.columns);
  }

  // A table's header is enough to refuse it by.
  void RequireColumns(const std::vector<std::string>& names) {
    Record header;
    for (const std::string& name : names) header.fields.push_back({name});
    if (FitsAnyVendor(chunk_setup_, header) || FindProductsColumn(header)) return;
    columns_.Resolve(header.fields);
    columns_.RequireComplete(/*anonymous=*/false);
  }

  void Work(TextReader& reader) {
    Buffer<char> buffer;
    while (true) {
      std::unique_lock lock(mutex_);
      if (stop_) return;
      std::string_view text;
      try {
        text = reader.Next(*format_, buffer);
      } catch (const Error& error) {
        if (error.code() != ErrorCode::kBadInput) throw;
        unreadable_ = error.what();
      }
      if (text.empty()) stop_ = true;
      if (text.empty()) return;
      ParsedChunk& chunk = chunks_.emplace_back(columns_);
      lock.unlock();
      Parse(text, [&](RecordSink& sink) { format_->Parse(text, sink); }, chunk);
    }
  }

  void CollectChunks() {
    for (; !chunks_.empty(); chunks_.pop_front()) Collect(chunks_.front());
    if (!unreadable_) return;
    throw Error(ErrorCode::kBadInput, "line {}: {}\nNothing was imported.", lines_ + 1,
                *unreadable_);
  }

  void Collect(ParsedChunk& chunk) {
    columns_.Merge(chunk.columns);
    if (chunk.fatal) Refuse(chunk);
    if (chunk.rejected > 0) staged_.rejections.push_back({lines_, std::move(chunk.rejections)});
    lines_ += chunk.lines;
    plain_rows_ += chunk.plain_rows;
    staged_.rows += chunk.rows;
    staged_.rejected += chunk.rejected;
    staged_.records += chunk.records;
    staged_.evidence.Merge(chunk.evidence);
    staged_.facts.Merge(std::move(chunk.facts));
    order_lines_.push_back(std::move(chunk.order_lines));
    std::ranges::move(chunk.batches, std::back_inserter(staged_.batches));
  }

  [[noreturn]] void Refuse(ParsedChunk& chunk) const {
    // If no row at all could be read, the missing column is the fault.
    if (columns_.used() && staged_.rows + chunk.rows == 1 && !setup_.options.transform) {
      columns_.RequireComplete(/*anonymous=*/true);
    }
    const Rejection rejection = chunk.rejections.Take().back();
    throw Error(ErrorCode::kBadInput,
                "{}{}\nNothing was imported. To leave out such rows, add --skip-bad-rows.",
                rejection.line == 0 ? "" : fmt::format("line {}: ", lines_ + rejection.line),
                rejection.reason);
  }

  void JoinOrders() {
    std::vector<std::string> orders;
    const auto flush = [&] {
      ParseOrders(chunk_setup_, std::exchange(orders, {}), chunks_.emplace_back(columns_));
    };
    staged_.order_lines = JoinOrderLines(std::move(order_lines_), [&](std::string_view order) {
      orders.emplace_back(order);
      if (orders.size() == kOrdersPerChunk) flush();
    });
    if (!orders.empty()) flush();
    CollectChunks();
  }

  void Conclude() {
    const ImportOptions& options = setup_.options;
    // A stray record in a vendor's file is a bad row, and no reason to ask for columns.
    if (plain_rows_ > 0 || (columns_.used() && staged_.rows == staged_.rejected)) {
      columns_.RequireComplete(/*anonymous=*/false);
    } else if (options.user_column && !staged_.facts.has_user_column &&
               staged_.facts.lacks_user_column) {
      throw Error(ErrorCode::kUsage, "there is no column '{}' for --user", *options.user_column);
    }
    const bool tabular = plain_rows_ > 0 || staged_.order_lines > 0 || chunk_setup_.products_column;
    if (tabular && staged_.evidence.AreDayNumbers() && !options.epoch_unit) {
      throw Error(ErrorCode::kBadInput,
                  "its times look like a spreadsheet's day numbers. Format that column as dates "
                  "and save it again, or if they are seconds since 1970, add --epoch-unit s");
    }
    staged_.columns_taken = columns_.Describe();
    if (staged_.facts.has_plain_ids) return;
    for (StagedBatch& batch : staged_.batches) DropDecimalZeros(batch.ids, setup_.spill);
  }

  const StageSetup& setup_;
  ChunkSetup chunk_setup_;
  PlainColumns columns_;
  std::unique_ptr<TextFormat> format_;

  std::mutex mutex_;
  std::atomic<bool> stop_ = false;
  std::deque<ParsedChunk> chunks_;
  std::optional<std::string> unreadable_;  // What is wrong with the text after the last chunk.

  uint64_t lines_ = 0;
  uint64_t plain_rows_ = 0;
  std::vector<Spilled<TextList>> order_lines_;
  StagedFile staged_;
};

}  // namespace

StagedFile StageText(ByteStream& content, const StageSetup& setup) {
  FileStage stage(setup);
  stage.ReadText(content);
  return std::move(stage).Finish();
}

StagedFile StageParquet(std::string_view file, const StageSetup& setup) {
  FileStage stage(setup);
  stage.ReadRowGroups(*ReadParquet(file));
  return std::move(stage).Finish();
}

}  // namespace quern
