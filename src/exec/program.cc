#include "exec/program.h"

#include <algorithm>

#include "exec/stages/source.h"

namespace quern {
namespace {

// A probe reads on until it has enough items, and groups of several items, or else the most.
constexpr uint64_t kProbeItems = 1024;
constexpr uint64_t kProbeItemsPerGroup = 4;
constexpr uint64_t kMaxProbeItems = 1 << 15;

using TakeElements = std::function<bool(ColumnBatch&)>;

// Passes on the batches that reach the end of the stage, until `take` returns false.
uint64_t Feed(const Program::Stage& stage, const TaskInput& task, const TakeElements& take) {
  std::vector<TakeBatch> inlets(stage.segments.size());
  bool wanted = true;
  for (size_t i = 0; i < inlets.size(); ++i) {
    const Program::Segment& segment = stage.segments[i];
    if (segment.last) segment.last->Start(task);
    inlets[i] = [&, i](ColumnBatch batch) {
      ApplyAll(segment.transforms, batch);
      if (batch.size() == 0) return true;
      return wanted = segment.last ? segment.last->Add(batch, inlets[i + 1]) : take(batch);
    };
  }
  const uint64_t rows = stage.input->Read(task, inlets[0]);
  for (size_t i = 0; i + 1 < inlets.size() && wanted; ++i) {
    stage.segments[i].last->Finish(inlets[i + 1]);
  }
  return rows;
}

}  // namespace

uint64_t Program::Run(const TaskInput& task, BlockSink& out) const {
  const Stage& stage = stages.at(task.stage);
  if (stage.run) {
    stage.run(task, out);
    uint64_t rows = 0;
    for (const Block& block : task.blocks) rows += block.rows;
    return rows;
  }
  stage.output->Start(task, out);
  const uint64_t rows = Feed(stage, task, [&](ColumnBatch& batch) {
    stage.output->Add(batch);
    return !stage.output->satisfied();
  });
  stage.output->Finish();
  return rows;
}

std::optional<Verdicts> Program::Probe(const TaskInput& task) const {
  const Stage& stage = stages.at(task.stage);
  Shuffle& shuffle = *stage.probed;
  shuffle.Clear(Verdicts());
  uint64_t items = 0;
  const auto enough = [&] {
    return items >= kMaxProbeItems ||
           items >= std::max(kProbeItems, kProbeItemsPerGroup * shuffle.Entries().size());
  };
  // One split may hold too few items to show a fault, so the probe goes on to the next.
  const size_t splits = task.stage == 0 ? source->SplitRows().size() : 0;
  TaskInput input = task;
  do {
    Feed(stage, input, [&](ColumnBatch& batch) {
      items += batch.size();
      shuffle.Hold(batch);
      return !enough();
    });
  } while (++input.index < splits && !enough());
  if (items == 0) return task.stage == 0 ? std::optional(task.verdicts) : std::nullopt;
  Verdicts verdicts = task.verdicts;
  shuffle.Probe(verdicts);
  return verdicts;
}

}  // namespace quern
