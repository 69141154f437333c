#include "ingest/background_compaction.h"

#include <chrono>

namespace quern {
namespace {

constexpr uint64_t kCommitsPerRound = 32;
constexpr std::chrono::seconds kPause(2);
// A store that is never idle is still tidied this often.
constexpr std::chrono::seconds kTidyPeriod(60);

}  // namespace

BackgroundCompaction::BackgroundCompaction(StoreDirectory directory,
                                           std::function<void(std::string_view)> on_error)
    : directory_(std::move(directory)),
      on_error_(std::move(on_error)),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void BackgroundCompaction::NoteCommit() {
  const std::scoped_lock lock(mutex_);
  ++commits_;
  wake_.notify_one();
}

void BackgroundCompaction::Run(const std::stop_token& stop) {
  using Clock = std::chrono::steady_clock;
  uint64_t merged = 0;
  std::optional<uint64_t> tidied;  // The last writer may have left work.
  Clock::time_point tidy_by = Clock::now() + kTidyPeriod;
  std::unique_lock lock(mutex_);
  while (wake_.wait(lock, stop, [&] { return tidied != commits_; }) && !stop.stop_requested()) {
    const uint64_t before = commits_;
    const bool piled_up =
        wake_.wait_for(lock, stop, kPause, [&] { return commits_ >= merged + kCommitsPerRound; });
    const bool tidy = (!piled_up && commits_ == before) || Clock::now() >= tidy_by;
    if (stop.stop_requested() || (!piled_up && !tidy)) continue;
    merged = commits_;
    lock.unlock();
    Round(tidy ? Effort::kTidy : Effort::kKeepUp, stop);
    lock.lock();
    if (!tidy) continue;
    tidied = merged;
    tidy_by = Clock::now() + kTidyPeriod;
  }
}

void BackgroundCompaction::Round(Effort effort, const std::stop_token& stop) const {
  try {
    Compact(directory_, effort, Resources::Of(0, 1), [&] {
      if (stop.stop_requested()) throw Error(ErrorCode::kCancelled, "the writer is closing");
    });
  } catch (const std::exception& error) {
    if (on_error_ && !stop.stop_requested()) on_error_(error.what());
  }
}

}  // namespace quern
