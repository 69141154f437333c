#include <algorithm>
#include <array>
#include <numeric>

#include "store/hash.h"
#include "store/stored_snapshot.h"
#include "store/vectorised.h"

namespace quern {
namespace {

RecordCell ToRecordCell(uint32_t column, uint32_t code, double number, double text) {
  const uint32_t property = column - kFirstProperty;
  if (code < kFirstEntry) return {property, code, number};
  return {property, code == kNestedCode ? RecordCell::kJson : RecordCell::kString,
          IsText(code) ? text : code - kFirstEntry};
}

void PrefetchAhead(std::span<const ColumnReader* const> readers) {
  constexpr size_t kAhead = 4;
  if (readers.size() <= 2 * kAhead) return;
  if (readers[2 * kAhead] != nullptr) readers[2 * kAhead]->PrefetchSelf();
  if (readers[kAhead] != nullptr) readers[kAhead]->PrefetchCells();
}

// A stable counting sort. `rows` has the row of each cell, which is below `count`.
RecordCells ByRow(std::span<const RecordCell> cells, Indexes rows, uint32_t count) {
  RecordCells records = {Buffer<RecordCell>(cells.size()), Buffer<uint32_t>(count, 0)};
  for (const uint32_t row : rows) ++records.begins[row];
  std::exclusive_scan(records.begins.begin(), records.begins.end(), records.begins.begin(), 0U);
  records.ends = records.begins;
  for (size_t i = 0; i < cells.size(); ++i) records.cells[records.ends[rows[i]]++] = cells[i];
  return records;
}

QUERN_VECTORISED size_t CountCodes(Indexes codes, uint32_t least, uint32_t most) {
  uint32_t count = 0;
  for (const uint32_t code : codes) count += code - least <= most - least ? 1 : 0;
  return count;
}

bool AllNumbers(Indexes codes) {
  return !codes.empty() && codes[0] == kNumberCode &&
         CountCodes(codes, kNumberCode, kNumberCode) == codes.size();
}

bool AnyNumeric(Indexes codes) {
  return !codes.empty() && (IsNumeric(codes[0]) || CountCodes(codes, kNumberCode, kDateCode) > 0);
}

}  // namespace

Vector StoredRows::Read(uint32_t column) const {
  if (column == kTimeColumn) return {.numbers = rows_.Times()};
  if (column == kUserColumn) {
    return {.codes = rows_.Ids(snapshot_.ranking().codes()), .dictionary = &snapshot_.users()};
  }
  Vector vector = ReadValues(column);
  if (column == kSamplingColumn) {
    vector.numbers.resize(size());
    for (size_t row = 0; row < vector.codes.size(); ++row) {
      if (vector.codes[row] == kUndefinedCode) vector.numbers[row] = 1;
    }
    vector.codes.clear();
  }
  return vector;
}

Vector StoredRows::ReadValues(uint32_t column) const {
  bool all_numbers = true;
  bool numbers = false;
  bool texts = false;
  for (const Slice& slice : rows_.slices()) {
    const ColumnReader* reader = slice.segment->column(column);
    all_numbers = all_numbers && reader != nullptr && reader->all_numbers();
    numbers = numbers || (reader != nullptr && reader->has_numbers());
    texts = texts || (reader != nullptr && reader->has_texts());
  }
  Vector vector = {.dictionary = snapshot_.dictionary(table_, column)};
  if (!all_numbers) vector.codes = rows_.Codes(column);
  if (all_numbers || (numbers && AnyNumeric(vector.codes))) vector.numbers = rows_.Numbers(column);
  if (numbers && AllNumbers(vector.codes)) vector.codes.clear();
  if (texts) ReadExtras(column, vector);
  return vector;
}

void StoredRows::ReadExtras(uint32_t column, Vector& vector) const {
  Buffer<uint8_t> marks(vector.codes.size());
  for (size_t row = 0; row < marks.size(); ++row) marks[row] = IsText(vector.codes[row]) ? 1 : 0;
  const Buffer<uint32_t> rows = MarkedPositions(marks);
  if (rows.empty()) return;
  const Cells cells = std::move(rows_.Select(rows).ReadCells({&column, 1}).at(0));
  const auto extras = std::make_shared<Extras>();
  extras->values.reserve(cells.size());
  // Lists of tags and the like repeat, and all that follows works once for each extra.
  std::array<uint32_t, 64> recent{};
  for (size_t cell = 0; cell < cells.size(); ++cell) {
    const std::string_view text = cells.texts[cell];
    const bool nested = cells.codes[cell] == kNestedCode;
    uint32_t& extra = recent[nested ? HashBytes(text) % recent.size() : 0];
    if (!nested || extra >= extras->values.size() || !extras->values[extra].nested() ||
        extras->values[extra].text() != text) {
      extra = extras->values.size();
      extras->values.push_back(nested ? Value::Json(text) : Value::String(text));
    }
    vector.codes[rows[cells.rows[cell]]] = vector.first_extra() + extra;
  }
  vector.extras = extras;
}

RecordCells StoredRows::ReadRecords(Indexes columns) const {
  // A text's number is its entry, or else its cell with its slice, counted from 1, above that.
  Buffer<RecordCell> cells;
  Buffer<uint32_t> rows;
  uint32_t offset = 0;
  double slice_number = 0;
  for (const Slice& slice : rows_.slices()) {
    slice_number += 0x1p32;
    const Buffer<uint32_t> places = PlacesOf(slice.rows());
    const std::vector<const ColumnReader*> readers = slice.segment->Readers(columns);
    for (size_t at = 0; at < readers.size(); ++at) {
      PrefetchAhead(std::span(readers).subspan(at));
      const ColumnReader* reader = readers[at];
      const Matches found = reader != nullptr ? reader->FindCells(slice.rows(), places) : Matches();
      if (found.left.empty()) continue;
      const Cells values = reader->ReadWithoutTexts(found.right);
      for (size_t i = 0; i < found.left.size(); ++i) {
        rows.push_back(offset + found.left[i]);
        cells.push_back(ToRecordCell(columns[at], values.codes[i], values.number(i),
                                     slice_number + found.right[i]));
      }
    }
    offset += slice.rows().size();
  }
  RecordCells records = ByRow(cells, rows, offset);
  records.begins = rows_.InOrder(std::move(records.begins));
  records.ends = rows_.InOrder(std::move(records.ends));
  records.text = [&snapshot = snapshot_, table = table_, rows = rows_](const RecordCell& cell) {
    const uint32_t column = kFirstProperty + cell.property;
    const auto place = static_cast<uint64_t>(cell.number);
    if (place >> 32 == 0) return snapshot.dictionary(table, column)->Text(place);
    return rows.slices()[(place >> 32) - 1].segment->column(column)->Text(place & UINT32_MAX);
  };
  return records;
}

std::unique_ptr<Rows> StoredRows::Select(Indexes positions) const {
  return std::make_unique<StoredRows>(snapshot_, table_, rows_.Select(positions));
}

}  // namespace quern
