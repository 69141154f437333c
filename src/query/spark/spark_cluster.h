// Runs one query's tasks on Spark, which schedules, retries and speculates them and shuffles their
// blocks. The coordinator and main() stay on this machine. See docs/architecture.md.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "query/executor.h"
#include "query/spark/spark_driver.h"

namespace quern {

class SparkCluster final : public Executor {
 public:
  // `local` runs main(), so that a faulty script fails before Spark starts. It outlives this.
  SparkCluster(Executor& local, SparkOptions options, std::optional<TaskOutput> output);

  // Only one session may be opened, and this outlives it.
  std::unique_ptr<Session> Open(std::function<void()> heartbeat) override;

  // Whether the session is waiting for Spark's first executors.
  bool starting() const { return starting_; }

  // The rest are for a result that some task found too large to report.
  static bool Holds(std::span<const Block> result);
  // Whether every executor so far could write to the output's folder.
  bool reaches_output() const { return reaches_output_; }
  // Has tasks write it into that folder, and gives the files in order: one for each partition, or
  // if there is one partition and it `may_divide`, as many as its size calls for.
  std::vector<std::string> WriteResult(bool may_divide);
  // Brings it here, a few megabytes at a time.
  void FetchResult(const std::function<void(uint32_t partition, std::string lines)>& take);

 private:
  class SparkSession;

  // What the latest run of a stage left in Spark.
  struct Kept {
    uint32_t job = 0;
    std::vector<uint32_t> taken;  // Tasks, of each batch.
    bool by_partition = false;
  };

  struct ResultBlock {
    uint64_t rows = 0;
    uint64_t bytes = 0;
  };

  void Start(const QuerySpec& spec, const Reply& plan);
  void RunTasks(std::span<const TaskOrder> orders, const std::function<bool(Reply)>& take);
  // Adds the job's query and input, and fails on a report of anything but a task's failure.
  uint32_t RunJob(SparkJob job, const Kept* input, const std::function<bool(BatchReport)>& take);
  void NoteResult(uint32_t task, std::span<const Block> blocks);
  // Pieces of about `bytes` that cover the result, with at least one for each partition.
  std::vector<ResultPiece> CutResult(uint64_t bytes) const;
  void RunPieces(std::span<const ResultPiece> pieces, SparkJob job,
                 const std::function<bool(BatchReport)>& take);
  uint64_t ReportBytes() const;

  Executor& local_;
  const SparkOptions options_;
  const std::optional<TaskOutput> output_;
  std::function<void()> heartbeat_;
  std::optional<SparkDriver> driver_;
  bool starting_ = false;
  bool reaches_output_ = true;
  std::string query_;  // Encoded.
  Reply plan_;
  std::map<uint32_t, Kept> kept_;  // By stage.
  std::map<std::string, uint32_t> executors_;
  std::map<ResultPlace, ResultBlock> result_;  // By where each starts.
  std::string columns_;
};

}  // namespace quern
