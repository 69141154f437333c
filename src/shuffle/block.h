#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

namespace quern {

// Part of a task's output. The last stage writes whole lines of the result, an element on each.
// Earlier stages write bytes that only a worker understands.
struct Block {
  // Which tasks of the next stage get the block. With only kAll blocks, or none, it has one task.
  enum class Route : uint8_t {
    kAll,
    // The block is sorted, and has its first and last key in a form that orders as bytes do. The
    // coordinator divides the next stage by key range, and a task gets the blocks that overlap its.
    kKeyRange,
    // The next stage has a task for each number from 0 to the highest `partition`.
    kPartition,
  };

  std::string bytes;  // Empty once the block is in a file.
  uint64_t rows = 0;  // Elements, or a measure of the work that the block holds.
  Route route = Route::kAll;
  std::string first_key;
  std::string last_key;
  // The same for a second order among equal keys, by which tasks are never divided.
  std::string first_order;
  std::string last_order;
  uint32_t partition = 0;  // For a block of the result, the part file that it belongs in.

  std::string file;
  uint64_t offset = 0;
  uint64_t size = 0;

  bool sorted() const { return route == Route::kKeyRange; }
  uint64_t length() const { return file.empty() ? bytes.size() : size; }

  auto Header() {
    return std::tie(rows, route, first_key, last_key, first_order, last_order, partition, file,
                    offset, size);
  }
  auto Fields() { return std::tuple_cat(std::tie(bytes), Header()); }
};

// from <= key < to, in the form of a Block's keys.
struct KeyRange {
  std::optional<std::string> from;
  std::optional<std::string> to;
};

// Takes a task's blocks as they are made, and moves all but the first few bytes to a file. It also
// takes a block that the task was given, under a new route, without its being read.
class BlockSink {
 public:
  virtual ~BlockSink() = default;
  virtual void Put(Block block) = 0;
};

// The block's bytes, which are read into `buffer` if they are in a file.
std::string_view ReadBlock(const Block& block, std::string& buffer);

}  // namespace quern
