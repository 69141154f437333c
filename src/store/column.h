// One column of one segment.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>

#include "store/batch.h"
#include "store/indexes.h"
#include "store/marks.h"
#include "store/packed_array.h"
#include "store/text_blocks.h"

namespace quern {

// A dense column has a cell for every row, which may be undefined. A sparse one lists its rows.
struct ColumnLayout {
  std::optional<Blob> rows;
  PackedArray codes;
  std::optional<PackedArray> numbers;
  std::optional<TextBlocks> texts;

  auto Fields() { return std::tie(rows, codes, numbers, texts); }
};

// Cells, and for each row of their batch its row in the segment.
struct PlacedCells {
  static constexpr uint32_t kLeftOut = 0xFFFF'FFFF;

  const Cells* cells;
  Indexes places;
};

// Writes a column of a segment of `rows` rows, and adds its values to `tally`. Gives nothing if
// every cell is left out.
std::optional<ColumnLayout> WriteColumn(std::span<const PlacedCells> sources, uint32_t rows,
                                        unsigned threads, BlobWriter& out, ColumnInfo& tally);

// For each row from `rows.begin` on, its place in `rows.list` plus 1, or 0. Empty if there is no
// list, or its rows are too far apart.
Buffer<uint32_t> PlacesOf(const Positions& rows);

class ColumnReader {
 public:
  ColumnReader(BlobFiles& files, const ColumnLayout& layout);

  bool has_numbers() const { return numbers_.has_value(); }
  bool has_texts() const { return texts_.has_value(); }
  // Whether every row has a number.
  bool all_numbers() const { return all_numbers_; }

  // Fill one item for each row. ReadNumbers requires has_numbers().
  void ReadCodes(const Positions& rows, uint32_t* out) const { Read(codes_, rows, out); }
  void ReadNumbers(const Positions& rows, double* out) const { Read(*numbers_, rows, out); }

  // The rows that have a value: their places in `rows` on the left, their cells on the right.
  // `places` is PlacesOf(rows) or empty.
  Matches FindCells(const Positions& rows, Indexes places = {}) const;

  // A whole record's thousands of columns are far apart in memory. These start to fetch the reader,
  // and then what it will read next.
  void PrefetchSelf() const;
  void PrefetchCells() const;

  // Whether the bounds of the values let any row pass.
  bool MayPass(const CellTest& test) const;
  // Sets the mark of each row that passes, and leaves the other marks.
  void Mark(const CellTest& test, const Positions& rows, uint8_t* marks) const;

  // The codes and numbers of the ascending `cells`.
  Cells ReadWithoutTexts(Indexes cells) const;
  // That of a loose string or a nested value. It lasts until the next call.
  std::string_view Text(uint32_t cell) const { return texts_.value().Read(cell); }

  // Appends the ascending `cells` to `out`, as the values of `rows`.
  void AppendCells(Indexes cells, Indexes rows, Cells& out) const;

 private:
  template <typename T>
  void Read(const PackedReader& values, const Positions& rows, T* out) const;
  // Those of a sparse column from `rows.begin` to `rows.end`.
  Positions CellsWithin(const Positions& rows) const;
  bool AreAll(const Positions& cells, const Positions& rows) const;
  void MarkCells(const CellTest& test, const Positions& cells, uint8_t* marks) const;

  std::optional<Indexes> rows_;
  mutable uint32_t last_cell_ = 0;  // Where the last search began, since scans go forwards.
  PackedReader codes_;
  std::optional<PackedReader> numbers_;
  mutable std::optional<TextBlockReader> texts_;
  bool all_numbers_;
};

}  // namespace quern
