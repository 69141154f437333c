// Turns lines of JSON into rows of cells, by the rules of grid.h.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/buffer.h"
#include "formats/grid.h"

namespace quern {

// A path into the elements.
struct FieldPath {
  uint32_t id = 0;
  uint32_t parent = 0;
  std::string name;
  std::vector<FieldPath*> children;
  std::unordered_map<std::string_view, FieldPath*> by_name;
  size_t next = 0;        // The child that is likely to come next.
  uint64_t last_row = 0;  // That has a cell here, from 1.
  uint8_t holds = 0;
};

// Paths form a tree, so that {"a.b": 1} and {"a": {"b": 2}} keep apart. They are numbered as they
// appear, from the root.
struct FieldTree {
  // Adds it if it is new.
  FieldPath& Child(FieldPath& parent, std::string_view name);

  std::deque<FieldPath> paths = std::deque<FieldPath>(1);
};

class Flattener {
 public:
  static constexpr uint32_t kNoColumn = UINT32_MAX;

  Flattener();
  ~Flattener();

  const FieldTree& tree() const;

  // Appends a row for each line. `telling` is given the lines that bring a new path, or a new kind
  // of cell to one.
  void Flatten(std::string_view lines, Buffer<char>& rows, std::string* telling = nullptr);

  // Reads what Flatten appended. `columns` has the column of each path, or kNoColumn.
  static void ForEachRow(std::string_view rows, Indexes columns, const Grid::Visit& visit);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace quern
