#pragma once

#include <cstdint>
#include <string>
#include <tuple>

namespace quern {

// Part of a task's output. The last stage writes JSON lines, an element on each.
//
// Earlier stages write bytes that only a worker understands. A large output is sorted and cut into
// blocks that carry their first and last key, in a form that orders as bytes do. The coordinator
// may then divide the next stage into tasks by key range, and give each the blocks that overlap its
// range and all those that are not sorted. With no sorted blocks, the next stage is one task.
struct Block {
  std::string bytes;
  uint64_t rows = 0;  // Elements, or a measure of the work that the block holds.
  bool sorted = false;
  std::string first_key;
  std::string last_key;

  auto Fields() { return std::tie(bytes, rows, sorted, first_key, last_key); }
};

}  // namespace quern
