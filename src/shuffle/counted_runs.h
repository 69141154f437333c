#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "shuffle/block_writer.h"

namespace quern {

// A bag of byte strings on disk, written as sorted runs and read back in order.
class CountedRuns {
 public:
  explicit CountedRuns(std::string folder) : writer_(std::move(folder), 0) {}

  // Keys ascend within a run.
  void Add(std::string_view key, uint64_t count);
  void EndRun();

  uint64_t total() const { return total_; }
  // Visits each distinct key once, with the sum of its counts. Requires that the last run has
  // ended.
  void ForEach(const std::function<void(std::string_view key, uint64_t count)>& visit) const;

 private:
  void EndBlock();

  BlockWriter writer_;
  ByteWriter block_;
  std::vector<size_t> run_ends_;  // Among the writer's blocks.
  uint64_t total_ = 0;
};

}  // namespace quern
