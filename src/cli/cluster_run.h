// What --cluster adds to a job: Spark in place of the local workers, and tasks that write the
// result.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/flags.h"
#include "cli/interrupt.h"
#include "cli/output_sink.h"
#include "cli/resource_flags.h"
#include "cli/staging_folder.h"
#include "query/query.h"
#include "query/spark/spark_cluster.h"

namespace quern {

struct ClusterFlags {
  void Declare(Flags& flags);
  // Throws kUsage for flags that need --cluster.
  void Check() const;

  std::optional<std::string> master;
  std::vector<std::string> conf;
  std::optional<std::string> log;
};

class ClusterRun {
 public:
  // `output` is open, or is null if the listener takes the result. It and `local` outlive this.
  ClusterRun(const ClusterFlags& flags, const ResourceFlags& resources, Executor& local,
             OutputSink* output);

  Executor& executor() { return cluster_; }
  // Makes the listener tell of Spark's start, and handle a large result.
  QueryListener Extend(QueryListener listener);

 private:
  std::optional<TaskOutput> StageOutput();
  void Deliver(const QueryListener& listener);

  OutputSink* const output_;
  const ScratchPath scratch_{MakeTemporaryFolder()};
  std::optional<StagingFolder> staging_;
  SparkCluster cluster_;  // Last, so that no task writes once the folders are gone.
};

}  // namespace quern
