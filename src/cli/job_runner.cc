#include "cli/job_runner.h"

#include <algorithm>

#include "base/display.h"
#include "base/json.h"
#include "cli/progress_bar.h"
#include "query/checkpoint.h"

namespace quern {
namespace {

std::string StatsJson(const QueryStats& stats) {
  const auto number = [](auto value) { return Value::Number(static_cast<double>(value)); };
  Value::Array stages;
  for (const StageStats& stage : stats.stages) {
    Value::Array times;
    std::ranges::transform(stage.task_seconds, std::back_inserter(times), number);
    stages.push_back(Value::MakeObject({{"label", Value::String(stage.label)},
                                        {"tasks", number(stage.tasks)},
                                        {"rows_in", number(stage.rows_in)},
                                        {"rows_out", number(stage.rows_out)},
                                        {"bytes_out", number(stage.bytes_out)},
                                        {"seconds", number(stage.seconds)},
                                        {"task_seconds", Value::MakeArray(std::move(times))}}));
  }
  Value::Object counters;
  for (const auto& [name, total] : stats.counters) counters.emplace_back(name, number(total));
  return ToJson(Value::MakeObject({{"optimized", Value::Bool(stats.optimized)},
                                   {"restarts", number(stats.restarts)},
                                   {"prepare_seconds", number(stats.prepare_seconds)},
                                   {"stages", Value::MakeArray(std::move(stages))},
                                   {"counters", Value::MakeObject(std::move(counters))}}));
}

QueryListener Reporter(ProgressBar& bar) {
  const auto print = [&bar](std::string_view text) {
    bar.Clear();
    fmt::print(stderr, "{}\n", EscapeControls(text, "\n\t"));
  };
  return {.log = print,
          .progress =
              [&bar](const QueryProgress& progress) {
                ThrowIfInterrupted();
                bar.Update(progress.label, progress.done, progress.total);
              },
          .note = print};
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
  flags.Text("--checkpoint", "DIR", "Keep finished tasks here, so that a killed job can resume",
             checkpoint_folder_);
  flags.Switch("--explain", "Print the plan, and the path that each callback takes", explain_);
  flags.Text("--stats", "FILE", "Write the rows and time of each stage, as JSON", stats_path_);
  flags.Switch("--no-optimize", "Run every callback as written, on whole records", no_optimize_);
}

QueryStats JobRunner::Run(const std::function<QuerySpec()>& describe,
                          const std::function<void(std::string lines)>& take) {
  WorkerPool pool(resources_.Pool());  // First, since V8 takes longer to load than all the rest.
  ProgressBar bar;
  QueryListener listener = Reporter(bar);
  const bool writes = explain_ || !take;
  if (writes) output_.Open(explain_ ? OutputSink::Content::kReport : content_, [&] { bar.Close(); });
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
  Query query(pool, std::move(spec), resources_.Limits(), std::move(listener));
  if (checkpoint) query.Resume(*checkpoint);
  if (explain_) {
    output_.Write(0, query.Explain());
  } else {
    query.Run();
  }
  if (writes) output_.Commit();
  if (checkpoint) checkpoint->Remove();
  bar.Close();
  if (!explain_) PrintCounters(query.stats());
  if (stats) {
    stats->Write(StatsJson(query.stats()) + "\n");
    stats->Commit();
  }
  return query.stats();
}

}  // namespace quern
