#include "cli/run_on_store.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>

#include "base/display.h"
#include "base/json.h"
#include "cli/progress_bar.h"

namespace quern {
namespace {

ResultFormat FormatOfFile(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(letter & 0xFF));
  if (extension == ".jsonl" || extension == ".ndjson") return ResultFormat::kJsonLines;
  if (extension == ".csv") return ResultFormat::kCsv;
  if (extension == ".tsv") return ResultFormat::kTsv;
  if (extension == ".txt") return ResultFormat::kTable;
  const auto unwritable = {".parquet", ".xlsx", ".xls", ".gz", ".zst", ".zip"};
  if (std::ranges::count(unwritable, extension) == 0) return ResultFormat::kJson;
  throw Error(ErrorCode::kUsage,
              "no format has the extension {}; use .json, .jsonl, .csv, .tsv or .txt, or give "
              "--format",
              extension);
}

size_t TableWidth(const OutputFile& output) {
  winsize size{};
  const bool known = ioctl(output.descriptor(), TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return known ? size.ws_col : kUnboundedTableWidth;
}

std::string StatsJson(const QueryStats& stats) {
  const auto number = [](auto value) { return Value::Number(static_cast<double>(value)); };
  Value::Array stages;
  for (const StageStats& stage : stats.stages) {
    stages.push_back(Value::MakeObject({{"label", Value::String(stage.label)},
                                        {"tasks", number(stage.tasks)},
                                        {"rows_in", number(stage.rows_in)},
                                        {"rows_out", number(stage.rows_out)},
                                        {"bytes_out", number(stage.bytes_out)},
                                        {"seconds", number(stage.seconds)}}));
  }
  return ToJson(Value::MakeObject({{"optimized", Value::Bool(stats.optimized)},
                                   {"restarts", number(stats.restarts)},
                                   {"prepare_seconds", number(stats.prepare_seconds)},
                                   {"stages", Value::MakeArray(std::move(stages))}}));
}

QueryListener Listener(ResultWriter& writer, OutputFile& output, ProgressBar& bar) {
  return {.output =
              [&](std::string lines) {
                writer.Write(std::move(lines));
                output.Flush();
              },
          .log =
              [&](std::string_view entry) {
                bar.Clear();
                fmt::print(stderr, "{}\n", EscapeControls(entry, "\n\t"));
              },
          .progress =
              [&](const QueryProgress& progress) {
                ThrowIfInterrupted();
                bar.Update(progress.label, progress.done, progress.total);
              }};
}

}  // namespace

void RunOnStore::Declare(Flags& flags) {
  script_.Declare(flags);
  flags.Store(store_);
  flags.Choice<ResultFormat>("--format", "Default: a table on a terminal, otherwise JSON", format_,
                             {{"json", ResultFormat::kJson},
                              {"jsonl", ResultFormat::kJsonLines},
                              {"csv", ResultFormat::kCsv},
                              {"tsv", ResultFormat::kTsv},
                              {"table", ResultFormat::kTable}});
  flags.Text("-o,--output", "PATH", "Write to a file, in the format of its extension",
             output_path_);
  resources_.Declare(flags);
  flags.Switch("--explain", "Print the plan, and the path that each callback takes", explain_);
  flags.Text("--stats", "FILE", "Write the rows and time of each stage, as JSON", stats_path_);
  flags.Switch("--no-optimize", "Run every callback as written, on whole records", no_optimize_);
}

ResultFormat RunOnStore::Format(const OutputFile& output) const {
  if (format_) return *format_;
  return explain_ || isatty(output.descriptor()) != 0 ? ResultFormat::kTable
                                                      : FormatOfFile(output_path_);
}

void RunOnStore::Run() {
  WorkerPool pool(resources_.Pool());  // First, since V8 takes longer to load than all the rest.
  QuerySpec spec = script_.Read();
  spec.optimize = !no_optimize_;
  OutputFile output(output_path_);
  std::optional<OutputFile> stats;
  if (stats_path_) stats.emplace(*stats_path_);

  ProgressBar bar;
  const bool terminal = isatty(output.descriptor()) != 0;
  const ByteSink sink = [&](std::string_view bytes) {
    if (terminal) bar.Close();
    output.Write(bytes);
  };
  const auto writer = MakeResultWriter(Format(output), sink, TableWidth(output));
  spec.store = PrepareStore();
  Query query(pool, std::move(spec), resources_.Limits(), Listener(*writer, output, bar));
  if (explain_) {
    sink(query.Explain());
  } else {
    query.Run();
    writer->Finish();
  }
  output.Commit();
  if (stats) {
    stats->Write(StatsJson(query.stats()) + "\n");
    stats->Commit();
  }
}

}  // namespace quern
