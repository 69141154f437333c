// JSON elements, flattened into rows and columns.
//
// Each field of an object is a column, named by its dotted path. So is each part of a group's key,
// and each item of a short array that is the whole element or its `value`, as a list of reducers
// gives. Other arrays are JSON text. An element that is a scalar goes in the column "value".
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace quern {

struct Cell {
  // kLiteral is a number or a boolean. kText is a string, or an array or object as JSON.
  enum class Kind : uint8_t { kNull, kLiteral, kText };

  uint32_t column = 0;
  Kind kind = Kind::kNull;
  std::string_view text;
};

// Rows are flattened on several threads. Those beyond the first few megabytes wait in a temporary
// file.
class Grid {
 public:
  // What the cells of a column are, nulls aside. A date is text as toISOString gives it.
  enum Holds : uint8_t {
    kBooleans = 1,
    kIntegers = 2,
    kFractions = 4,
    kDates = 8,
    kStrings = 16,
    kJson = 32,
  };

  // Rows that use ids as field names would make a file of rows times rows cells.
  static constexpr size_t kMaxColumns = 16384;

  Grid();
  ~Grid();

  // The rows are in numbered parts, which share their columns. Rows are added to the selected one,
  // at first 0, and read from it.
  void SelectPart(uint32_t part);

  // Adds a row for each line of JSON.
  void Add(std::string lines);

  // Adds only the columns of these lines. Returns those lines that brought a new column, or a new
  // kind of cell to one. Surveying them gives any grid the same columns.
  std::string Survey(std::string_view lines);

  // Ends the adding, and names the columns. Those of a group's key come first, and the rest as they
  // first appeared, with the fields of an object side by side.
  std::vector<std::string> Header();
  // After Header: bits of Holds.
  uint8_t holds(size_t column) const;

  // After Header: each row's cells, in no order. A row has no cell for a field that it lacks.
  using Visit = std::function<void(std::span<Cell>)>;
  void ForEachRow(const Visit& visit) const;

  struct Chunk {
    std::function<void(const Visit&)> for_each_row;
    // Returns once the calls for all earlier chunks have.
    std::function<void()> await_turn;
  };
  // The same on several threads, in chunks that have about `bytes` of cells.
  void ForEachChunk(size_t bytes, const std::function<void(const Chunk&)>& use) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace quern
