#include <algorithm>

#include "store/stored_snapshot.h"

namespace quern {
namespace {

// Moves the loose strings and nested values of `cells` into extras, and gives their codes in
// `vector`, where `place` says which row each cell is.
template <typename Place>
void MakeExtras(const Cells& cells, Place place, Vector& vector) {
  const auto extras = std::make_shared<Extras>();
  extras->values.reserve(cells.texts.size());
  for (size_t cell = 0; cell < cells.texts.size(); ++cell) {
    const uint32_t code = cells.codes[cell];
    if (!IsText(code)) continue;
    vector.codes[place(cell)] = vector.first_extra() + extras->values.size();
    extras->values.push_back(code == kLooseCode ? Value::String(cells.texts[cell])
                                                : Value::Json(cells.texts[cell]));
  }
  if (!extras->values.empty()) vector.extras = extras;
}

size_t CountCodes(Indexes codes, uint32_t least, uint32_t most) {
  uint32_t count = 0;
  for (const uint32_t code : codes) count += code - least <= most - least ? 1 : 0;
  return count;
}

bool AllNumbers(Indexes codes) {
  return !codes.empty() && codes[0] == kNumberCode &&
         CountCodes(codes, kNumberCode, kNumberCode) == codes.size();
}

bool AnyNumeric(Indexes codes) {
  return std::ranges::any_of(codes, [](uint32_t code) { return IsNumeric(code); });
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
  MakeExtras(cells, [&](size_t cell) { return rows[cells.rows[cell]]; }, vector);
}

std::vector<SparseColumn> StoredRows::ReadSparse(Indexes columns) const {
  std::vector<SparseColumn> found;
  // A fixed field has a value in every row, except for the user of an event without an id.
  for (; !columns.empty() && columns[0] < kFirstProperty; columns = columns.subspan(1)) {
    const Vector values = Read(columns[0]);
    Buffer<uint32_t> rows;
    for (uint32_t row = 0; row < size(); ++row) {
      if (values.code(row) != kUndefinedCode) rows.push_back(row);
    }
    if (!rows.empty()) found.push_back({columns[0], rows, values.Take(rows)});
  }
  for (Cells& cells : rows_.ReadCells(columns)) {
    Vector values = {.codes = cells.codes,
                     .dictionary = snapshot_.dictionary(table_, cells.column)};
    if (!cells.numbers.empty() && AnyNumeric(cells.codes)) {
      values.numbers = std::move(cells.numbers);
      values.numbers.resize(cells.size(), 0.0);
    }
    if (!cells.texts.empty()) MakeExtras(cells, std::identity(), values);
    if (AllNumbers(values.codes)) values.codes.clear();
    found.push_back({cells.column, std::move(cells.rows), std::move(values)});
  }
  return found;
}

std::unique_ptr<Rows> StoredRows::Select(Indexes positions) const {
  return std::make_unique<StoredRows>(snapshot_, table_, rows_.Select(positions));
}

}  // namespace quern
