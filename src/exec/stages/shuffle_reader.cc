#include "exec/stages/shuffle_reader.h"

namespace quern {

ShuffleReader::ShuffleReader(Shuffle& shuffle, const TaskInput& task)
    : shuffle_(shuffle),
      task_(task),
      memory_(shuffle.context().environment().always_spill
                  ? 0
                  : shuffle.context().environment().memory),
      gauge_(shuffle.context()) {
  gauge_.Start();
  std::span<const Block> blocks = task.blocks;
  for (auto parts = PlanMerges(blocks, memory_); !parts.empty();
       parts = PlanMerges(blocks, memory_)) {
    auto runs = std::make_unique<BlockWriter>(shuffle.context().environment().block_folder, 0);
    for (const std::span<const Block> part : parts) {
      for (const MergeRound& round : Plan(part, /*in_parts=*/true))
        shuffle_.WriteRun(Load(round), *runs);
    }
    merged_ = std::move(runs);
    blocks = merged_->blocks();
  }
  rounds_ = Plan(blocks, shuffle.KeepsTies());
}

std::vector<MergeRound> ShuffleReader::Plan(std::span<const Block> blocks, bool in_parts) const {
  std::vector<MergeRound> rounds;
  for (MergeRound& round : PlanRounds(blocks, task_.range, memory_)) {
    if (!round.one_key || !in_parts) {
      rounds.push_back(std::move(round));
      continue;
    }
    for (const Block* block : round.blocks) rounds.push_back({round.range, {block}});
  }
  return rounds;
}

Buffer<uint32_t> ShuffleReader::Load(const MergeRound& round) {
  shuffle_.Clear(task_.verdicts);
  for (const Block* block : round.blocks) {
    shuffle_.Merge(ReadBlock(*block, buffer_));
    if (!round.one_key) gauge_.Relieve();
    if (!round.one_key || !gauge_.Full()) continue;
    for (const uint32_t entry : shuffle_.EntriesIn(round.range)) shuffle_.Spill(entry);
    gauge_.Emptied();
  }
  return shuffle_.EntriesIn(round.range);
}

Indexes ShuffleReader::Next() {
  while (rest_.empty()) {
    if (next_round_ == rounds_.size()) return {};
    rest_ = entries_ = Load(rounds_[next_round_++]);
    weights_ = shuffle_.Weights();
  }
  gauge_.Relieve();
  return shuffle_.TakeBatchOf(rest_, weights_);
}

}  // namespace quern
