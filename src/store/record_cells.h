#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "base/buffer.h"
#include "base/vector.h"

namespace quern {

// The value of one property in one row.
struct RecordCell {
  // The codes of strings and of nested values, whose text is fetched when it is wanted.
  static constexpr uint32_t kString = kFirstEntry;
  static constexpr uint32_t kJson = kFirstEntry + 1;

  uint32_t property;  // Its index in Snapshot::properties.
  uint32_t code;      // A fixed one but kUndefinedCode, or one of the above.
  double number;      // For a text, its meaning is the store's own.
};

// Properties, row by row.
struct RecordCells {
  Buffer<RecordCell> cells;
  // For each row, the range of its cells, which are in the order of their properties.
  Buffer<uint32_t> begins;
  Buffer<uint32_t> ends;
  // The result lasts until the next call. It is cheapest to ask in the order of the rows.
  std::function<std::string_view(const RecordCell&)> text;

  std::span<const RecordCell> operator[](size_t row) const {
    return {cells.data() + begins[row], cells.data() + ends[row]};
  }
  Value ValueOf(const RecordCell& cell) const {
    if (cell.code == RecordCell::kString) return Value::String(text(cell));
    if (cell.code == RecordCell::kJson) return Value::Json(text(cell));
    if (cell.code == kNumberCode) return Value::Number(cell.number);
    return cell.code == kDateCode ? Value::Date(cell.number) : Vector().Decode(cell.code);
  }
};

}  // namespace quern
