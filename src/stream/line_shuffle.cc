#include "stream/line_shuffle.h"

namespace quern {
namespace {

// The first_key of a block that starts a run.
constexpr std::string_view kStartsRun = "run";

}  // namespace

void LineShuffle::Start(const TaskInput& task, BlockSink& out) {
  task_ = task.index;
  out_ = &out;
  uncombined_.reset();
  if (job_.combiner.empty()) return StartSortingIntoBlocks(environment_.memory);
  // The combiner runs once for a task, so that what it sees does not depend on the memory.
  KeyFields together = job_.fields;
  together.partitions = 1;
  LineMerger& runs = uncombined_.emplace(environment_.memory / 2, environment_.temporary_folder);
  sorter_.emplace(together, environment_.memory / 2,
                  [&runs](const LinePage& page) { runs.AddPage(page); });
}

void LineShuffle::StartSortingIntoBlocks(uint64_t memory) {
  sorter_.emplace(job_.fields, memory, [this](LinePage page) {
    out_->Put({.bytes = std::move(page.bytes),
               .rows = page.lines,
               .route = Block::Route::kPartition,
               .first_key = std::string(page.starts_run ? kStartsRun : ""),
               .partition = page.partition});
  });
}

void LineShuffle::Add(ColumnBatch& batch) {
  sorter_.value().Add(chunks_.Unpack(batch));
  if (environment_.always_spill) sorter_.value().Flush();
}

void LineShuffle::Finish() {
  sorter_.value().Flush();
  if (uncombined_) Combine(*uncombined_);
  sorter_.reset();
  uncombined_.reset();
  // Every partition has a reducer, even one with no lines.
  if (task_ == 0) {
    out_->Put({.route = Block::Route::kPartition, .partition = job_.fields.partitions - 1});
  }
}

void LineShuffle::Combine(LineMerger& runs) {
  StartSortingIntoBlocks(environment_.memory / 2);
  LineSorter& sorter = sorter_.value();
  std::optional<RunningCommand> combiner;
  runs.Merge([&](std::string_view lines) {
    if (!combiner) {
      combiner.emplace(job_.Combiner(task_), environment_,
                       [&](std::string_view combined) { sorter.Add(combined); });
    }
    return combiner->Write(lines);
  });
  if (combiner) combiner->Finish();
  sorter.Flush();
}

uint64_t LineShuffle::Read(const TaskInput& task, const TakeBatch& take) {
  LineMerger runs(environment_.memory, environment_.temporary_folder);
  uint64_t count = 0;
  for (const Block& block : task.blocks) {
    if (block.rows == 0) continue;
    count += block.rows;
    runs.AddPage(block.first_key == kStartsRun,
                 [&block](std::string& buffer) { return ReadBlock(block, buffer); });
  }
  bool wanted = true;
  RunningCommand reducer(job_.Reducer(task.index), environment_, [&](std::string_view lines) {
    wanted = wanted && take(chunks_.Pack(lines));
  });
  runs.Merge([&](std::string_view lines) { return reducer.Write(lines) && wanted; });
  if (wanted) reducer.Finish();
  return count;
}

}  // namespace quern
