#include "cli/job_runner.h"

#include "base/display.h"
#include "base/json.h"
#include "cli/progress_bar.h"
#include "query/checkpoint.h"

namespace quern {
namespace {

QueryListener Reporter(ProgressBar& bar) {
  const auto print = [&bar](std::string_view text) {
    bar.Clear();
    fmt::print(stderr, "{}\n", EscapeControls(text, "\n\t"));
  };
  const auto source = std::make_shared<std::string>();
  return {.log = [=](std::string_view entry) { print(*source + std::string(entry)); },
          .progress =
              [&bar](const QueryProgress& progress) {
                ThrowIfInterrupted();
                bar.Update(progress.label, progress.done, progress.total);
              },
          .note = print,
          .log_source =
              [source](uint32_t stage, uint32_t task) {
                *source = stage == 0 ? "[main] " : fmt::format("[stage {}, task {}] ", stage, task);
              }};
}

void PrintCounters(const QueryStats& stats) {
  if (!stats.counters.empty()) fmt::print(stderr, "Counters:\n");
  for (const auto& [name, total] : stats.counters) {
    fmt::print(stderr, "  {}: {}\n", EscapeControls(name, ""), ToJson(Value::Number(total)));
  }
}

}  // namespace

void JobRunner::Declare(Flags& flags) {
  output_.Declare(flags, content_);
  resources_.Declare(flags);
  cluster_.Declare(flags);
  flags.Text("--checkpoint", "DIR", "Keep finished tasks here, so that a killed job can resume",
             checkpoint_folder_);
  flags.Switch("--explain", "Print the plan, and the path that each callback takes", explain_);
  flags.Text("--stats", "FILE", "Write the rows and time of each stage, as JSON", stats_path_);
  flags.Switch("--no-optimize", "Run every callback as written, on whole records", no_optimize_);
}

QueryStats JobRunner::Run(const std::function<QuerySpec()>& describe,
                          const std::function<void(std::string lines)>& take) {
  cluster_.Check();
  ResourceFlags here = resources_;
  if (cluster_.master) here.workers = 1;  // For main().
  WorkerPool pool(here.Pool());           // First, since V8 takes longer to load than all the rest.
  ProgressBar bar;
  QueryListener listener = Reporter(bar);
  const bool writes = explain_ || !take;
  if (writes)
    output_.Open(explain_ ? OutputSink::Content::kReport : content_, [&] { bar.Close(); });
  if (!writes) {
    listener.output = take;
  } else if (output_.partitioned()) {
    listener.output_part = std::bind_front(&OutputSink::Write, &output_);
  } else {
    listener.output = std::bind_front(&OutputSink::Write, &output_, 0);
  }
  std::optional<OutputFile> stats;
  if (stats_path_) stats.emplace(*stats_path_);

  QuerySpec spec = describe();
  spec.optimize = !no_optimize_;
  std::optional<Checkpoint> checkpoint;
  if (checkpoint_folder_ && !explain_)
    checkpoint.emplace(*checkpoint_folder_, pool.options().program);
  debug_.Apply(spec);
  const std::unique_ptr<Executor> debugged = debug_.MakeExecutor(pool);
  Executor* executor = debugged ? debugged.get() : &pool;
  std::optional<ClusterRun> cluster;
  if (cluster_.master && !explain_) {
    if (debugged)
      throw Error(ErrorCode::kUsage, "--inspect works on this machine, not with --cluster");
    cluster.emplace(cluster_, resources_, pool, writes ? &output_ : nullptr);
    executor = &cluster->executor();
    listener = cluster->Extend(std::move(listener));
  }
  Query query(*executor, std::move(spec), resources_.Limits(), std::move(listener));
  if (checkpoint) query.Resume(*checkpoint);
  if (explain_) {
    output_.Write(0, query.Explain());
  } else {
    debug_.Run(query, bar);
  }
  if (writes) output_.Commit();
  if (checkpoint) checkpoint->Remove();
  bar.Close();
  if (!explain_) PrintCounters(query.stats());
  if (stats) {
    stats->Write(ToJson(query.stats().ToValue()) + "\n");
    stats->Commit();
  }
  return query.stats();
}

}  // namespace quern
