#include "cli/cluster_run.h"

#include <chrono>

namespace quern {
namespace {

using namespace std::chrono_literals;

constexpr uint64_t kUsualWorkerMemory = uint64_t{2} << 30;

SparkOptions OptionsFor(const ClusterFlags& flags, const ResourceFlags& resources,
                        const std::string& usual_log) {
  SparkOptions options{
      .master = flags.master.value(),
      .worker_memory = resources.memory != 0 ? resources.memory : kUsualWorkerMemory,
      .log = flags.log.value_or(usual_log)};
  if (resources.workers != 0) {
    options.conf.push_back(fmt::format("spark.cores.max={}", resources.workers));
  }
  options.conf.insert(options.conf.end(), flags.conf.begin(), flags.conf.end());
  return options;
}

}  // namespace

void ClusterFlags::Declare(Flags& flags) {
  flags.Text("--cluster", "MASTER", "Run on Spark: spark://HOST:7077, yarn or local[N]", master);
  flags.Pairs("--conf", "KEY=VALUE", "A setting for spark-submit; repeatable",
              [this](std::string key, const std::string& value) {
                conf.push_back(std::move(key) + '=' + value);
              });
  flags.Text("--spark-log", "FILE", "Keep what Spark's driver prints", log);
}

void ClusterFlags::Check() const {
  if (!master && (log || !conf.empty())) {
    throw Error(ErrorCode::kUsage, "--conf and --spark-log are for --cluster");
  }
}

ClusterRun::ClusterRun(const ClusterFlags& flags, const ResourceFlags& resources, Executor& local,
                       OutputSink* output)
    : output_(output),
      cluster_(local, OptionsFor(flags, resources, scratch_.path() / "spark.log"), StageOutput()) {
  SetInterruptGrace(10s);
}

std::optional<TaskOutput> ClusterRun::StageOutput() {
  // A table's columns are as wide as the widest of all its rows.
  if (output_ == nullptr || output_->home().empty() || output_->format() == ResultFormat::kTable) {
    return {};
  }
  return TaskOutput{staging_.emplace(output_->home()).path(), output_->format()};
}

QueryListener ClusterRun::Extend(QueryListener listener) {
  QueryListener extended = listener;
  auto complain_at = std::chrono::steady_clock::now() + 45s;
  extended.progress = [=, this](const QueryProgress& progress) mutable {
    if (!cluster_.starting()) return listener.progress(progress);
    listener.progress({"starting Spark", 0, 1});
    if (std::chrono::steady_clock::now() < complain_at) return;
    complain_at = std::chrono::steady_clock::time_point::max();
    listener.note(
        "Still waiting for Spark's executors. Is the master up, with free cores and memory? "
        "--spark-log keeps what Spark says.");
  };
  extended.whole_result = [=, this](std::span<const Block> result) {
    if (!SparkCluster::Holds(result)) return false;
    Deliver(listener);
    return true;
  };
  return extended;
}

void ClusterRun::Deliver(const QueryListener& listener) {
  if (staging_ && cluster_.reaches_output()) {
    return output_->Adopt(cluster_.WriteResult(/*may_divide=*/output_->partitioned()));
  }
  cluster_.FetchResult([&](uint32_t partition, std::string lines) {
    if (listener.output_part) return listener.output_part(partition, std::move(lines));
    if (!lines.empty()) listener.output(std::move(lines));
  });
}

}  // namespace quern
