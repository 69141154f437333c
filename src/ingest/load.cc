#include "ingest/load.h"

#include <algorithm>
#include <map>

#include "base/parallel.h"
#include "ingest/admission.h"
#include "ingest/duplicates.h"
#include "ingest/links.h"

namespace quern {
namespace {

constexpr uint64_t kFixedBytesPerRow = 28;  // Of a Batch.

using ColumnKey = std::pair<Table, uint32_t>;
constexpr ColumnKey kIds = {Table::kEvents, kUserColumn};

// The final code of each local number.
Buffer<uint32_t> FinalCodes(const StagedStrings& strings, const Admitted& admitted) {
  Buffer<uint32_t> codes = *strings.numbers.Get();
  for (uint32_t& code : codes) code = admitted.Code(code);
  return codes;
}

Cells Recode(StagedColumn& column, const Admitted& admitted) {
  Cells cells = column.cells.Take().Widen();
  cells.column = column.column;
  const Buffer<uint32_t> codes = FinalCodes(column.strings, admitted);
  if (std::ranges::find(codes, kLooseCode) != codes.end()) {
    const std::shared_ptr<const TextList> strings = column.strings.texts.Get();
    TextList texts;
    for (size_t cell = 0; cell < cells.size(); ++cell) {
      const uint32_t code = cells.codes[cell];
      const bool loose = IsEntry(code) && codes[code - kFirstEntry] == kLooseCode;
      texts.Add(loose ? (*strings)[code - kFirstEntry] : cells.text(cell));
    }
    cells.texts = std::move(texts);
  }
  for (uint32_t& code : cells.codes) {
    if (IsEntry(code)) code = codes[code - kFirstEntry];
  }
  return cells;
}

class Loader {
 public:
  Loader(Transaction& transaction, std::vector<StagedBatch> batches, Spill& spill,
         const LoadOptions& options)
      : transaction_(transaction), batches_(std::move(batches)), spill_(spill), options_(options) {}

  LoadResult Load() && {
    NameColumns(Table::kEvents);
    NameColumns(Table::kPeople);
    AdmitStrings();
    LinkIds();
    const UserOrder order = transaction_.OrderUsers();
    const uint32_t old_segments = transaction_.manifest().segments.size();
    WriteTable(Table::kEvents, order);
    result_.superseded = ReplaceTableDays(transaction_, options_.table_days, old_segments, met_);
    WriteTable(Table::kPeople, order);
    return result_;
  }

 private:
  struct Outcome {
    std::optional<WrittenSegment> written;
    Duplicates duplicates;
    int64_t min_time = 0;
    int64_t max_time = 0;
  };

  void NameColumns(Table table) {
    Interner names;
    for (StagedBatch& batch : batches_) {
      if (batch.table != table) continue;
      const std::vector<StoredColumn>& known = transaction_.manifest().columns(table);
      while (kFirstProperty + names.size() < known.size()) {
        names.Add(known[kFirstProperty + names.size()].info.name);
      }
      for (StagedColumn& column : batch.columns) {
        if (column.column < kFirstProperty) continue;
        column.column = kFirstProperty + names.Add(column.name);
        if (column.column == known.size()) transaction_.AddProperty(table, column.name);
      }
    }
  }

  void AdmitStrings() {
    std::map<ColumnKey, std::vector<StagedStrings*>> lists;
    for (StagedBatch& batch : batches_) {
      lists[kIds].push_back(&batch.ids);
      for (StagedColumn& column : batch.columns) {
        lists[{batch.table, column.column}].push_back(&column.strings);
      }
    }
    std::vector<std::pair<const ColumnKey, Admitted>*> tasks;
    for (const auto& [key, strings] : lists) tasks.push_back(&*admitted_.try_emplace(key).first);
    ParallelFor(tasks.size(), options_.resources.threads, [&](size_t task) {
      options_.poll();
      auto& [key, admitted] = *tasks[task];
      admitted = Admit(transaction_, key.first, key.second, lists.at(key), spill_);
    });
    for (auto& [key, admitted] : admitted_) {
      transaction_.AddEntries(key.first, key.second, std::move(admitted.entries), admitted.close);
    }
  }

  // By local number plus one.
  Buffer<uint32_t> StoredIds(const StagedBatch& batch) const {
    Buffer<uint32_t> ids = FinalCodes(batch.ids, admitted_.at(kIds));
    for (uint32_t& id : ids) id -= kFirstEntry - 1;
    ids.insert(ids.begin(), kNoId);
    return ids;
  }

  void LinkIds() {
    Linker linker;
    for (StagedBatch& batch : batches_) {
      const std::vector<IdClaim> claims = batch.claims.Take();
      if (claims.empty()) continue;
      const Buffer<uint32_t> ids = StoredIds(batch);
      for (const IdClaim& claim : claims) {
        linker.Add({claim.kind, ids[claim.from + 1], ids[claim.to + 1], claim.time});
      }
    }
    result_.links = std::move(linker).Apply(transaction_);
  }

  Partition::Forecast Forecast(Table table) const {
    Partition::Forecast forecast;
    for (const StagedBatch& batch : batches_) {
      if (batch.table != table) continue;
      forecast.rows += batch.size;
      forecast.bytes += batch.size * kFixedBytesPerRow;
      for (const StagedColumn& column : batch.columns) {
        forecast.bytes += column.footprint;
        if (admitted_.at({table, column.column}).close) {
          forecast.bytes += column.strings.texts.footprint();
        }
      }
      if (table == Table::kEvents) {
        std::ranges::copy(batch.time_samples, std::back_inserter(forecast.samples));
        continue;
      }
      const Buffer<uint32_t> ids = StoredIds(batch);
      for (size_t i = 1; i < ids.size(); i += Partition::Forecast::kStride) {
        forecast.samples.push_back(ids[i]);
      }
    }
    return forecast;
  }

  // Without the columns.
  Batch ResolveRows(StagedBatch& staged) const {
    StagedRows rows = staged.rows.Take();
    Batch batch = {staged.origin, Pick(StoredIds(staged), rows.ids.Codes()), rows.times.Numbers(),
                   Buffer<double>(staged.size), std::move(rows.finer_times)};
    for (size_t row = 0; row < batch.size(); ++row) {
      const ShiftedTime time =
          staged.clock->Shift(static_cast<int64_t>(batch.times[row]), rows.time_kinds[row]);
      batch.times[row] = static_cast<double>(time.milliseconds);
      batch.offsets[row] = time.offset;
    }
    staged.ids = {};
    return batch;
  }

  std::vector<Cells> ResolveColumns(StagedBatch& staged) const {
    std::vector<Cells> columns;
    for (StagedColumn& column : std::exchange(staged.columns, {})) {
      columns.push_back(Recode(column, admitted_.at({staged.table, column.column})));
    }
    return columns;
  }

  BlobWriter* WritePiece(Piece piece, Outcome& outcome) const {
    options_.poll();
    outcome = {{},
               FindDuplicates(piece, transaction_.files(), transaction_.manifest(),
                              {options_.live, !options_.table_days.events.empty()}),
               piece.min_time(),
               piece.max_time()};
    piece.Drop(outcome.duplicates.dropped);
    if (piece.sorted().empty()) return nullptr;
    BlobWriter& file = transaction_.NewSegmentFile();
    outcome.written = std::move(piece).Write(file, options_.resources.threads, options_.poll);
    return &file;
  }

  void WriteTable(Table table, const UserOrder& order) {
    Partition partition(table, Forecast(table), options_.resources, spill_);
    ParallelFor(batches_.size(), options_.resources.threads, [&](size_t index) {
      options_.poll();
      StagedBatch& staged = batches_[index];
      if (staged.table != table) return;
      partition.Add(index, ResolveRows(staged), [this, &staged] { return ResolveColumns(staged); });
    });
    std::vector<Outcome> outcomes(partition.size());
    partition.Drain(order, [&](size_t index, Piece piece) {
      return WritePiece(std::move(piece), outcomes[index]);
    });
    for (Outcome& outcome : outcomes) Record(table, std::move(outcome));
  }

  void Record(Table table, Outcome outcome) {
    const uint64_t written = outcome.written ? outcome.written->segment.rows : 0;
    met_.merge(outcome.duplicates.met);
    uint64_t replaced = 0;
    for (auto& [segment, rows] : outcome.duplicates.replaced) {
      replaced += rows.size();
      transaction_.Delete(segment, std::move(rows));
    }
    if (outcome.written) transaction_.AddSegment(std::move(*outcome.written));
    result_.duplicates += outcome.duplicates.dropped.size();
    if (table == Table::kPeople) {
      result_.profiles += written;
      return;
    }
    result_.events += written - replaced;
    result_.duplicates += replaced;
    if (!result_.first_time) result_.first_time = outcome.min_time;
    result_.last_time = outcome.max_time;
  }

  Transaction& transaction_;
  std::vector<StagedBatch> batches_;
  Spill& spill_;
  const LoadOptions& options_;
  std::map<ColumnKey, Admitted> admitted_;
  MetRows met_;
  LoadResult result_;
};

}  // namespace

LoadResult Load(Transaction& transaction, std::vector<StagedBatch> batches, Spill& spill,
                const LoadOptions& options) {
  return Loader(transaction, std::move(batches), spill, options).Load();
}

}  // namespace quern
