// One query, from its text to its result.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "query/block_folder.h"
#include "query/executor.h"
#include "query/stats.h"
#include "query/trace.h"

namespace quern {

class Checkpoint;
class Snapshot;

struct QueryLimits {
  std::chrono::milliseconds time{0};  // 0 is no limit.
  uint64_t temporary_bytes = std::numeric_limits<uint64_t>::max();

  // Throws kTimeLimit if work that began at `start` has had its time.
  void CheckTime(std::chrono::steady_clock::time_point start) const;
};

struct QueryProgress {
  std::string label;
  uint64_t done = 0;  // Within the current stage.
  uint64_t total = 0;
};

// Each may throw, which ends the query, and each may be left unset.
struct QueryListener {
  // The next elements of the result, as one or more whole lines of JSON.
  std::function<void(std::string lines)> output;
  // The text of one call of console.log.
  std::function<void(std::string_view entry)> log;
  // Called many times a second while workers are busy.
  std::function<void(const QueryProgress&)> progress;
  // Takes the place of `output`, and makes the steps that have partitions assign them. Each of the
  // result's partitions is named at least once, if only with no lines.
  std::function<void(uint32_t partition, std::string lines)> output_part;
  // Something that the user should know, such as a threshold that was chosen.
  std::function<void(std::string_view text)> note;
  // Comes before the log entries of a task, whose numbers count from 1, or of main(), with 0 and 0.
  std::function<void(uint32_t stage, uint32_t task)> log_source;
  // Holds the output back until its last block is made. Returns whether it has delivered them.
  std::function<bool(std::span<const Block> blocks)> whole_result;
};

// Coordinates the stages of a query. One thread calls either Run or Explain, once. Failures are
// thrown, an uncaught exception as a ScriptError, and may come after some of the output.
//
// The workers go back to the executor when this is destroyed, which can take a moment. So send the
// result on its way first.
class Query {
 public:
  // Reads the latest commit of spec.store, if there is one. Fills in the snapshot and the folders.
  Query(Executor& executor, QuerySpec spec, QueryLimits limits, QueryListener listener);

  // Makes Run save each task in `checkpoint`, and skip those that are there. It outlives this.
  void Resume(Checkpoint& checkpoint);

  void Run();

  // The plan and the path that each callback takes. Reducers are probed, so stages may run.
  std::string Explain();

  const QueryStats& stats() const { return stats_; }
  // Of the tasks that have finished, if spec.trace is set.
  Value trace() const { return trace_.ToValue(stats_); }

 private:
  using Clock = std::chrono::steady_clock;

  // How much of the output or of the log has been made. Every attempt makes the same.
  struct Position {
    uint64_t made = 0;       // By this attempt.
    uint64_t delivered = 0;  // By any.

    // Counts `count` more, and returns how many of those were delivered before.
    uint64_t Advance(uint64_t count);
  };

  // These return false if the query must start again, with a changed spec or verdict.
  bool Attempt(bool explain);
  bool Prepare(Reply& plan);
  bool Probe(std::span<const TaskOrder> orders);
  bool RunStage(std::span<const TaskOrder> orders, const StageInfo& info,
                std::vector<Block>* shuffle);
  bool RunTasks(std::span<const TaskOrder> orders, const std::function<bool(Reply&)>& take);

  void Recover(TaskOrder order, const Reply& failed);
  void SupplyProperties(const std::vector<std::string>& names);
  [[noreturn]] void Fail(const Reply& reply);

  void DeliverLogs(const Reply& reply);
  void DeliverReport(const Reply& reply);
  void DeliverOutput(Block& block);
  void Heartbeat() const;

  QuerySpec spec_;
  const QueryLimits limits_;
  const QueryListener listener_;
  const Clock::time_point start_ = Clock::now();
  std::shared_ptr<const Snapshot> snapshot_;  // Keeps the workers' files alive.
  std::optional<Error> store_error_;          // Why there is no snapshot.
  BlockFolder folder_;                        // It goes after the workers have stopped.
  std::unique_ptr<Session> session_;
  std::set<std::string> notes_;
  std::string verdicts_;
  std::string memory_advice_;
  int property_rounds_ = 0;
  Position output_;
  Position logs_;
  QueryProgress progress_;
  QueryStats stats_;
  Trace trace_;
  uint32_t task_ = 0;  // The one whose reply is being taken, from 1.
};

}  // namespace quern
