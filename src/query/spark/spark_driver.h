// The Java driver of spark/, as a child of this process.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "query/child_process.h"
#include "worker/batch.h"

namespace quern {

struct SparkOptions {
  std::string master;
  std::vector<std::string> conf;  // As KEY=VALUE.
  uint64_t worker_memory = 0;
  std::string log;  // The file for all that Spark prints.
};

// One Spark task.
struct SparkTask {
  std::string batch;  // Encoded.
  Addresses reads;

  auto Fields() { return std::tie(batch, reads); }
};

// Job.java reads this.
struct SparkJob {
  std::string name;
  std::string query;  // An encoded ClusterQuery.
  // The number of the job whose parcels are shuffled to this one, if `needed` is not empty. Spark
  // forgets the parcels of all other jobs.
  uint32_t input = 0;
  // For each of that job's first batches, how many of its tasks must have succeeded.
  std::vector<uint32_t> needed;
  bool keep = false;     // Whether this job's parcels may be needed.
  uint32_t at_once = 0;  // If set, only so many reports are made before the coordinator has them.
  std::vector<SparkTask> tasks;

  auto Fields() { return std::tie(name, query, input, needed, keep, at_once, tasks); }
};

class SparkDriver {
 public:
  // Starts spark-submit, from $SPARK_HOME or the PATH, and does not wait for it.
  explicit SparkDriver(SparkOptions options);
  SparkDriver(const SparkDriver&) = delete;
  // Stops the application, with all its tasks.
  ~SparkDriver();

  // Hands each batch's report to `take`, in order, until it returns false. Calls `heartbeat` while
  // it waits. Gives the job's number. After an exception, the driver can only be destroyed.
  uint32_t Run(const SparkJob& job, const std::function<bool(BatchReport)>& take,
               const std::function<void()>& heartbeat);

  // As of the end of the last job: how many tasks can run at once, and the most bytes that one job
  // may report.
  uint32_t slots() const { return slots_; }
  uint64_t report_limit() const { return report_limit_; }

 private:
  struct Event;

  Event Await(const std::function<void()>& heartbeat) const;
  [[noreturn]] void Fail(std::string_view cause) const;

  const SparkOptions options_;
  ChildProcess process_;
  uint32_t jobs_ = 0;
  uint32_t slots_ = 2;  // Spark's own guess, before it has executors.
  uint64_t report_limit_ = 0;
};

}  // namespace quern
