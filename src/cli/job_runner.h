#pragma once

#include <functional>
#include <optional>
#include <string>

#include "cli/cluster_run.h"
#include "cli/debug_flags.h"
#include "cli/output_sink.h"
#include "cli/resource_flags.h"

namespace quern {

// What `run`, `stream` and `mine` share: the flags for output and resources, and running a query
// with its progress, logs and counters shown.
class JobRunner {
 public:
  explicit JobRunner(OutputSink::Content content = OutputSink::Content::kElements)
      : content_(content) {}

  void Declare(Flags& flags);
  // For a command that runs the user's own script.
  void DeclareDebugging(Flags& flags) { debug_.Declare(flags); }

  // `describe` is called once the workers are starting and the output is known to be writable.
  // If `take` is set, it gets the result's lines in place of the output.
  QueryStats Run(const std::function<QuerySpec()>& describe,
                 const std::function<void(std::string lines)>& take = nullptr);

  OutputSink& output() { return output_; }
  const ResourceFlags& resources() const { return resources_; }

 private:
  OutputSink::Content content_;
  OutputSink output_;
  ResourceFlags resources_;
  ClusterFlags cluster_;
  DebugFlags debug_;
  std::optional<std::string> checkpoint_folder_;
  std::optional<std::string> stats_path_;
  bool explain_ = false;
  bool no_optimize_ = false;
};

}  // namespace quern
