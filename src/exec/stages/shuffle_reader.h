#pragma once

#include <memory>
#include <span>
#include <vector>

#include "exec/stages/shuffle.h"
#include "shuffle/block_writer.h"
#include "shuffle/runs.h"

namespace quern {

// Merges one task's blocks through a Shuffle, in rounds that fit in memory. See shuffle/runs.h.
class ShuffleReader {
 public:
  // Both outlive this.
  ShuffleReader(Shuffle& shuffle, const TaskInput& task);
  ~ShuffleReader() { shuffle_.Clear(task_.verdicts); }

  // The next batch of the shuffle's entries, in key order, or none at the end. The shuffle holds
  // them until the next call.
  Indexes Next();
  // Whether that batch was the last of its round, and another round follows.
  bool at_round_end() const { return rest_.empty() && next_round_ < rounds_.size(); }

 private:
  // With `in_parts`, a key too large for one round gets a round for each of its blocks.
  std::vector<MergeRound> Plan(std::span<const Block> blocks, bool in_parts) const;
  Buffer<uint32_t> Load(const MergeRound& round);

  Shuffle& shuffle_;
  const TaskInput& task_;
  const uint64_t memory_;
  MemoryGauge gauge_;
  std::unique_ptr<BlockWriter> merged_;  // The runs that stand for the task's, if it had too many.
  std::vector<MergeRound> rounds_;
  size_t next_round_ = 0;
  Buffer<uint32_t> entries_;
  Buffer<uint64_t> weights_;
  Indexes rest_;
  std::string buffer_;
};

}  // namespace quern
