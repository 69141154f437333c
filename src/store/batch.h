// Rows on their way into or out of a segment, with all that the store knows about them.
#pragma once

#include <cstdint>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/buffer.h"
#include "store/snapshot.h"
#include "store/text_list.h"

namespace quern {

// Codes beyond those of a Vector. The cell's text is the value.
constexpr uint32_t kLooseCode = 0xFFFF'FFFE;   // A string that is in no dictionary.
constexpr uint32_t kNestedCode = 0xFFFF'FFFF;  // JSON.

inline bool IsText(uint32_t code) { return code >= kLooseCode; }
inline bool IsNumeric(uint32_t code) { return code == kNumberCode || code == kDateCode; }
inline bool IsEntry(uint32_t code) { return code >= kFirstEntry && code < kLooseCode; }

// The values of one column. A row without a value has no cell.
struct Cells {
  uint32_t column = 0;
  Buffer<uint32_t> rows;  // Empty when cell i is in row i.
  Buffer<uint32_t> codes;
  // These two may be shorter than `codes`. For a number or a date, the text is its spelling in the
  // input, if writing the value would not give that back.
  Buffer<double> numbers;
  TextList texts;

  size_t size() const { return codes.size(); }
  uint32_t row(size_t cell) const { return rows.empty() ? cell : rows[cell]; }
  double number(size_t cell) const { return cell < numbers.size() ? numbers[cell] : 0; }
  std::string_view text(size_t cell) const { return cell < texts.size() ? texts[cell] : ""; }

  void Add(uint32_t row, uint32_t code) {
    if (!rows.empty() || row != size()) AddRow(row);
    codes.push_back(code);
  }
  // These two complete the last cell.
  void SetNumber(double number) {
    if (numbers.size() + 1 != size()) numbers.resize(size() - 1, 0.0);
    numbers.push_back(number);
  }
  void SetText(std::string_view text) {
    if (texts.size() + 1 != size()) texts.Resize(size() - 1);
    texts.Add(text);
  }
  void RemoveLast();

  // The cells of some rows, which are renumbered by their place in `wanted`. Both lists ascend.
  Cells Take(Indexes wanted) const;

  // Adds `weight` to the count of each cell's type.
  void Tally(int64_t weight, ColumnInfo& info) const;

  auto Fields() { return std::tie(column, rows, codes, numbers, texts); }

 private:
  void AddRow(uint32_t row);
};

// Stored ids number the entries of the id dictionary from 1.
constexpr uint32_t kNoId = 0;

struct Batch {
  uint32_t origin = 0;     // Numbers the input file.
  Buffer<uint32_t> ids;    // Stored ids, as imported and before any merge.
  Buffer<double> times;    // Shifted milliseconds.
  Buffer<double> offsets;  // Seconds by which the shifted time is ahead of UTC.
  // Orders rows of equal time. Empty when the rows, and the batches, are in the order of arrival.
  Buffer<uint64_t> arrivals;
  std::vector<Cells> columns;  // From kNameColumn on, in any order.

  size_t size() const { return ids.size(); }

  // `rows` ascend. The second form takes only some columns.
  Batch Take(Indexes rows) const;
  Batch Take(Indexes rows, Indexes only) const;

  auto Fields() { return std::tie(origin, ids, times, offsets, arrivals, columns); }
};

}  // namespace quern
