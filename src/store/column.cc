#include "store/column.h"

#include <algorithm>
#include <vector>

namespace quern {
namespace {

// A column is sparse if fewer than one row in this many has a value.
constexpr size_t kSparseRatio = 8;
// Clearing this many rows of a table costs about as much as one step in matching two lists.
constexpr size_t kRowsPerStep = 96;
// Up to this many ranges of codes, a vectorised pass for each beats a table.
constexpr size_t kFewRanges = 8;

// For each cell of a sparse column's sources in turn, the cell that it becomes.
Buffer<uint32_t> PlaceSparse(std::span<const PlacedCells> sources, Buffer<uint32_t>& rows) {
  Buffer<SortItem> items;
  size_t count = 0;
  for (const auto& [cells, places] : sources) {
    for (size_t i = 0; i < cells->size(); ++i, ++count) {
      const uint32_t row = places[cells->row(i)];
      if (row != PlacedCells::kLeftOut) items.push_back({count, row});
    }
  }
  Sort(items);
  Buffer<uint32_t> targets(count, PlacedCells::kLeftOut);
  for (const SortItem& item : items) {
    targets[item.tag] = rows.size();
    rows.push_back(item.key);
  }
  return targets;
}

// Intersect(rows.list, listed), for rows that have marks and whose range covers `listed`.
Matches MatchMarked(const Positions& rows, Indexes listed) {
  Buffer<uint8_t> hits(listed.size());
  const uint8_t* const marks = rows.marks;
  const uint32_t begin = rows.begin;
  for (uint8_t* hit = hits.data(); const uint32_t row : listed) *hit++ = marks[row - begin];
  Matches found = {.right = MarkedPositions(hits)};
  if (found.right.size() == rows.size()) return {Sequence(rows.size()), std::move(found.right)};
  Buffer<uint32_t> places(rows.end - begin);
  for (uint32_t place = 0; const uint32_t row : rows.list) places[row - begin] = place++;
  found.left = Pick(listed, found.right);
  for (uint32_t& row : found.left) row = places[row - begin];
  return found;
}

// The cells of a column in their stored order.
struct Arranged {
  Cells cells;
  std::vector<std::string_view> texts;
  size_t size;

  void Place(const Cells& source, Indexes targets) {
    const auto each = [&](size_t count, auto place) {
      for (size_t i = 0; i < count; ++i) {
        if (targets[i] != PlacedCells::kLeftOut) place(i, targets[i]);
      }
    };
    each(source.size(), [&](size_t i, uint32_t to) { cells.codes[to] = source.codes[i]; });
    each(source.numbers.size(), [&](size_t i, uint32_t to) {
      if (!IsNumeric(source.codes[i])) return;
      // The other cells get a real value too, so that they do not widen the packing.
      if (cells.numbers.empty()) cells.numbers.assign(size, source.numbers[i]);
      cells.numbers[to] = source.numbers[i];
    });
    if (!source.texts.empty()) texts.resize(size);
    each(source.texts.size(), [&](size_t i, uint32_t to) { texts[to] = source.texts[i]; });
  }
};

}  // namespace

std::optional<ColumnLayout> WriteColumn(std::span<const PlacedCells> sources, uint32_t rows,
                                        unsigned threads, BlobWriter& out, ColumnInfo& tally) {
  size_t count = 0;
  for (const PlacedCells& source : sources) count += source.cells->size();
  const bool sparse = count * kSparseRatio < rows;
  Buffer<uint32_t> listed;
  const Buffer<uint32_t> targets = sparse ? PlaceSparse(sources, listed) : Buffer<uint32_t>();

  Arranged column = {.size = sparse ? listed.size() : rows};
  column.cells.codes.assign(column.size, kUndefinedCode);
  size_t done = 0;
  for (const auto& [cells, places] : sources) {
    if (sparse) {
      column.Place(*cells, Indexes(targets).subspan(done));
    } else if (cells->rows.empty()) {
      column.Place(*cells, places);
    } else {
      column.Place(*cells, Pick(places, cells->rows));
    }
    done += cells->size();
  }
  column.cells.Tally(1, tally);
  if (tally.count() == 0) return {};

  ColumnLayout layout = {.codes = Pack(column.cells.codes, out)};
  if (sparse) layout.rows = out.Add(BytesOf(listed));
  if (!column.cells.numbers.empty()) layout.numbers = Pack(column.cells.numbers, out);
  if (!column.texts.empty()) layout.texts = Compress(column.texts, threads, out);
  return layout;
}

ColumnReader::ColumnReader(BlobFiles& files, const ColumnLayout& layout)
    : codes_(files, layout.codes),
      all_numbers_(!layout.rows && layout.codes.width == Width::kNone &&
                   layout.codes.base == kNumberCode) {
  if (layout.rows) rows_ = files.Open(*layout.rows).Array<uint32_t>();
  if (layout.numbers) numbers_.emplace(files, *layout.numbers);
  if (layout.texts) texts_.emplace(files, *layout.texts);
}

Positions ColumnReader::CellsWithin(const Positions& rows) const {
  const Indexes listed = rows_.value();
  if (last_cell_ > 0 && listed[last_cell_ - 1] >= rows.begin) last_cell_ = 0;
  last_cell_ = Gallop(listed, last_cell_, rows.begin);
  return {last_cell_, static_cast<uint32_t>(Gallop(listed, last_cell_, rows.end))};
}

// A property often belongs to just the kind of event that a query wants.
bool ColumnReader::AreAll(const Positions& cells, const Positions& rows) const {
  return std::ranges::equal(rows_.value().subspan(cells.begin, cells.size()), rows.list);
}

template <typename T>
void ColumnReader::Read(const PackedReader& values, const Positions& rows, T* out) const {
  if (!rows_) return values.Read(rows, out);
  if (rows.list.empty()) {
    std::fill_n(out, rows.size(), T{});
    const Positions cells = CellsWithin(rows);
    const uint32_t* row = rows_->data() + cells.begin;
    const uint32_t begin = rows.begin;
    for (const T value : values.Read<T>(cells)) out[*row++ - begin] = value;
  } else if (const Positions cells = CellsWithin(rows); AreAll(cells, rows)) {
    values.Read(cells, out);
  } else if (rows.marks == nullptr && rows.end - rows.begin <= kRowsPerStep * rows.list.size()) {
    Buffer<T> range(rows.end - rows.begin);
    Read(values, {rows.begin, rows.end}, range.data());
    const uint32_t begin = rows.begin;
    for (const uint32_t row : rows.list) *out++ = range[row - begin];
  } else {
    std::fill_n(out, rows.size(), T{});
    const Matches found = FindCells(rows);
    const Buffer<T> read = values.Read<T>(Positions::Of(found.right));
    for (size_t i = 0; i < read.size(); ++i) out[found.left[i]] = read[i];
  }
}
template void ColumnReader::Read(const PackedReader&, const Positions&, uint32_t*) const;
template void ColumnReader::Read(const PackedReader&, const Positions&, double*) const;

Buffer<uint32_t> PlacesOf(const Positions& rows) {
  if (rows.end - rows.begin > 16 * kRowsPerStep * rows.list.size()) return {};
  Buffer<uint32_t> places(rows.end - rows.begin);
  std::ranges::fill(places, 0);
  for (size_t i = 0; i < rows.list.size(); ++i) places[rows.list[i] - rows.begin] = i + 1;
  return places;
}

Matches ColumnReader::FindCells(const Positions& rows, Indexes places) const {
  Matches found;
  if (!rows_) {
    const Buffer<uint32_t> codes = codes_.Read<uint32_t>(rows);
    Buffer<uint8_t> marks(codes.size());
    for (size_t i = 0; i < codes.size(); ++i) marks[i] = codes[i] != kUndefinedCode ? 1 : 0;
    found.left = MarkedPositions(marks);
    found.right.resize(found.left.size());
    for (size_t i = 0; i < found.left.size(); ++i) found.right[i] = rows[found.left[i]];
    return found;
  }
  const Positions cells = CellsWithin(rows);
  const Indexes listed = rows_->subspan(cells.begin, cells.size());
  if (rows.list.empty()) {
    found = {Buffer<uint32_t>(listed.size()), Sequence(listed.size())};
    for (size_t i = 0; i < listed.size(); ++i) found.left[i] = listed[i] - rows.begin;
  } else if (places.empty() && rows.marks != nullptr) {
    found = MatchMarked(rows, listed);
  } else if (!places.empty()) {
    found = {Buffer<uint32_t>(listed.size()), Buffer<uint32_t>(listed.size())};
    size_t count = 0;
    for (size_t i = 0; i < listed.size(); ++i) {
      const uint32_t place = places[listed[i] - rows.begin];
      found.left[count] = place - 1;
      found.right[count] = i;
      count += place != 0 ? 1 : 0;
    }
    found.left.resize(count);
    found.right.resize(count);
  } else {
    found = Intersect(rows.list, listed);
  }
  for (uint32_t& cell : found.right) cell += cells.begin;
  return found;
}

void ColumnReader::PrefetchSelf() const {
  for (size_t line = 0; line < sizeof *this; line += 64) {
    __builtin_prefetch(reinterpret_cast<const char*>(this) + line);
  }
}

void ColumnReader::PrefetchCells() const {
  if (rows_) __builtin_prefetch(rows_->data() + last_cell_);
  codes_.Prefetch(last_cell_);
  if (numbers_) numbers_->Prefetch(last_cell_);
}

bool ColumnReader::MayPass(const CellTest& test) const {
  if (rows_ && test.codes[kUndefinedCode] != 0) return true;
  if (numbers_ && test.codes[kNumberCode] != 0 &&
      (!numbers_->bounded() || test.MayPass(numbers_->least(), numbers_->most()))) {
    return true;
  }
  return std::ranges::any_of(test.ranges, [this](const auto& range) {
    return range.first <= codes_.most() && codes_.least() <= range.second;
  });
}

void ColumnReader::MarkCells(const CellTest& test, const Positions& cells, uint8_t* marks) const {
  if (test.ranges.size() <= kFewRanges) {
    for (const auto& [least, most] : test.ranges) codes_.Mark(cells, least, most, marks);
  } else {
    uint8_t* mark = marks;
    const bool all_numbers = test.numbers == NumberRange();
    for (const uint32_t code : codes_.Read<uint32_t>(cells)) {
      const bool passes = IsText(code) ? test.texts : test.codes[code] != 0;
      *mark++ |= passes && (code != kNumberCode || all_numbers) ? 1 : 0;
    }
  }
  if (!numbers_ || test.codes[kNumberCode] == 0 || test.numbers == NumberRange()) return;
  Buffer<uint8_t> numeric = NewMarks(cells.size(), 0);
  Buffer<uint8_t> passed = NewMarks(cells.size(), 0);
  codes_.Mark(cells, kNumberCode, kNumberCode, numeric.data());
  numbers_->Mark(cells, test.numbers, passed.data());
  KeepMarks(numeric, passed.data());
  AddMarks(passed, marks);
}

void ColumnReader::Mark(const CellTest& test, const Positions& rows, uint8_t* marks) const {
  if (!rows_) return MarkCells(test, rows, marks);
  const Matches found = FindCells(rows);
  Buffer<uint8_t> passed = NewMarks(found.left.size(), 0);
  MarkCells(test, rows.list.empty() ? CellsWithin(rows) : Positions::Of(found.right),
            passed.data());
  Buffer<uint8_t> all = NewMarks(rows.size(), test.codes[kUndefinedCode]);
  for (size_t i = 0; i < passed.size(); ++i) all[found.left[i]] = passed[i];
  AddMarks(all, marks);
}

Cells ColumnReader::ReadWithoutTexts(Indexes cells) const {
  Cells values = {.codes = codes_.Read<uint32_t>(Positions::Of(cells))};
  if (numbers_) values.numbers = numbers_->Read<double>(Positions::Of(cells));
  return values;
}

void ColumnReader::AppendCells(Indexes cells, Indexes rows, Cells& out) const {
  const size_t first = out.size();
  out.rows.insert(out.rows.end(), rows.begin(), rows.end());
  out.codes.resize(first + cells.size());
  codes_.Read(Positions::Of(cells), out.codes.data() + first);
  if (numbers_) {
    out.numbers.resize(first, 0.0);
    out.numbers.resize(out.size());
    numbers_->Read(Positions::Of(cells), out.numbers.data() + first);
  }
  if (!texts_) return;
  for (size_t i = 0; i < cells.size(); ++i) {
    const uint32_t code = out.codes[first + i];
    if (!IsText(code) && !IsNumeric(code)) continue;
    if (out.texts.size() != first + i) out.texts.Resize(first + i);
    out.texts.Add(texts_->Read(cells[i]));
  }
}

}  // namespace quern
