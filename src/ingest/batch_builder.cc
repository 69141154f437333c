#include "ingest/batch_builder.h"

#include <array>

#include "base/datetime.h"
#include "store/partition.h"

namespace quern {
namespace {

constexpr size_t kLongestEntry = 1024;
constexpr size_t kPlainDateSize = std::string_view("YYYY-MM-DDTHH:MM:SS").size();

// Whether it is a whole number with more digits than a double is sure to keep.
bool IsLongInteger(std::string_view spelled) {
  return spelled.size() > 15 && spelled.find_first_not_of("-0123456789") == std::string_view::npos;
}

}  // namespace

// A large table is out of the cache, so its strings are numbered many at a time, with prefetching.
[[gnu::always_inline]] inline void BatchBuilder::Strings::Append(std::string_view text,
                                                                 Buffer<uint32_t>& numbers) {
  if (distinct_.size() < kSmallTable) [[likely]] {
    ++uses_;
    numbers.back() = first_number_ + (all_.empty() ? distinct_.Add(text) : Add(text));
    return;
  }
  Postpone(text, numbers);
}

uint32_t BatchBuilder::Strings::Add(std::string_view text) {
  if (all_.empty()) return distinct_.Add(text);
  all_.Add(text);
  return all_.size() - 1;
}

void BatchBuilder::Strings::Postpone(std::string_view text, Buffer<uint32_t>& numbers) {
  ++uses_;
  waiting_.Add(text);
  places_.push_back(numbers.size() - 1);
  if (places_.size() == kMostWaiting) Flush(numbers);
}

void BatchBuilder::Strings::Flush(Buffer<uint32_t>& numbers) {
  constexpr uint32_t kTrial = 2048;
  std::array<uint32_t, kMostWaiting> hashes;
  for (size_t i = 0; i < places_.size(); ++i) {
    distinct_.PrefetchSlot(hashes[i] = Interner::Hash(waiting_[i]));
  }
  for (size_t i = 0; i < places_.size(); ++i) distinct_.PrefetchText(hashes[i]);
  for (size_t i = 0; i < places_.size(); ++i) {
    numbers[places_[i]] = first_number_ + distinct_.Add(waiting_[i], hashes[i]);
  }
  places_.clear();
  waiting_.Resize(0);
  if (uses_ >= kTrial && uses_ < kTrial + kMostWaiting && distinct_.size() > uses_ * 3 / 4) {
    all_ = std::exchange(distinct_, {}).Release();
  }
}

StagedStrings BatchBuilder::Strings::Finish(Spill& spill) && {
  return {{spill, all_.empty() ? std::move(distinct_).Release() : std::move(all_)}, uses_};
}

BatchBuilder::Column* BatchBuilder::Find(std::string_view name) {
  const uint32_t number = property_names_.Add(name);
  if (number == properties_.size()) properties_.push_back({std::string(name), name == kInsertId});
  return &properties_[number];
}

[[gnu::always_inline]] inline void BatchBuilder::Set(Column& column, uint32_t row,
                                                     const Field& field) {
  Cells& cells = column.cells;
  if (std::exchange(column.last_row, row) == row) [[unlikely]] {
    column.strings.Flush(cells.codes);
    if (cells.size() > 0 && cells.row(cells.size() - 1) == row) cells.RemoveLast();
  }
  switch (field.kind) {
    case Field::Kind::kMissing:
      return;
    case Field::Kind::kNull:
      return cells.Add(row, kNullCode);
    case Field::Kind::kFalse:
      return cells.Add(row, kFalseCode);
    case Field::Kind::kTrue:
      return cells.Add(row, kTrueCode);
    case Field::Kind::kNumber:
      cells.Add(row, kNumberCode);
      cells.SetNumber(field.number);
      if (IsLongInteger(field.text)) cells.SetText(field.text);
      return;
    case Field::Kind::kNested:
      cells.Add(row, kNestedCode);
      return cells.SetText(field.text);
    case Field::Kind::kString:
      break;
  }
  const bool may_be_date = field.text.size() >= kPlainDateSize && field.text[10] == 'T';
  if (const std::optional<int64_t> date = may_be_date ? ParseDateTime(field.text) : std::nullopt) {
    cells.Add(row, kDateCode);
    cells.SetNumber(static_cast<double>(*date));
    if (field.text.size() != kPlainDateSize) cells.SetText(field.text);
  } else if (column.always_loose || field.text.size() > kLongestEntry) {
    cells.Add(row, kLooseCode);
    cells.SetText(field.text);
  } else {
    cells.Add(row, kFirstEntry);
    column.strings.Append(field.text, cells.codes);
  }
}

void BatchBuilder::CheckNames(const NewRow& row) {
  size_t longest = std::max(row.id.size(), row.name.size());
  for (const Field& field : row.properties) longest = std::max(longest, field.name.size());
  if (longest > kLongestName) {
    throw Error(ErrorCode::kBadInput, "an id or a name is longer than {} KiB", kLongestName >> 10);
  }
}

void BatchBuilder::Add(const NewRow& row) {
  CheckNames(row);
  const uint32_t number = row_ids_.size();
  row_ids_.push_back(kNoId);
  if (!row.id.empty()) ids_.Append(row.id, row_ids_);
  times_.push_back(static_cast<double>(row.time.milliseconds));
  rows_.time_kinds.push_back(row.time_kind);
  if (const uint64_t finer = uint64_t{row.time.nanoseconds} << kPlaceBits | row.place) {
    rows_.finer_times.resize(number, 0);
    rows_.finer_times.push_back(finer);
  }
  if (table_ == Table::kEvents) {
    names_.cells.Add(number, kFirstEntry);
    names_.strings.Append(row.name, names_.cells.codes);
  }
  if (row.sampling_factor != 1) {
    Set(sampling_, number, {.kind = Field::Kind::kNumber, .number = row.sampling_factor});
  }
  Column** guess = &first_;
  for (const Field& field : row.properties) {
    if (*guess == nullptr || !SameText((*guess)->name, field.name)) *guess = Find(field.name);
    Column& column = **guess;
    Set(column, number, field);
    guess = &column.next;
  }
}

void BatchBuilder::Claim(IdClaim::Kind kind, std::string_view from, std::string_view to,
                         int64_t time) {
  if (from.empty() || to.empty() || std::max(from.size(), to.size()) > kLongestName) return;
  const IdClaim claim = {kind, ids_.Add(from), ids_.Add(to), time};
  IdClaim* last = claims_.empty() ? nullptr : &claims_.back();
  if (last != nullptr && last->kind == kind && last->from == claim.from && last->to == claim.to) {
    last->time = std::min(last->time, time);
  } else {
    claims_.push_back(claim);
  }
}

StagedBatch BatchBuilder::Finish(Spill& spill) && {
  StagedBatch batch = {table_, static_cast<uint32_t>(row_ids_.size())};
  for (size_t row = 0; row < batch.size; row += Partition::Forecast::kStride) {
    batch.time_samples.push_back(times_[row]);
  }
  if (!rows_.finer_times.empty()) rows_.finer_times.resize(batch.size, 0);
  ids_.Flush(row_ids_);
  rows_.ids = NarrowArray(row_ids_);
  rows_.times = NarrowArray(times_);
  batch.rows = {spill, std::move(rows_)};
  batch.ids = std::move(ids_).Finish(spill);
  batch.claims = {spill, std::move(claims_)};
  const auto finish = [&](uint32_t id, Column& column) {
    if (column.cells.size() == 0) return;
    column.strings.Flush(column.cells.codes);
    batch.columns.push_back({id,
                             std::move(column.name),
                             {spill, NarrowCells(column.cells)},
                             std::move(column.strings).Finish(spill),
                             Footprint(column.cells)});
  };
  finish(kNameColumn, names_);
  finish(kSamplingColumn, sampling_);
  for (Column& column : properties_) finish(kFirstProperty, column);
  return batch;
}

}  // namespace quern
