#include "query/spark/spark_cluster.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "base/bytes.h"
#include "base/process.h"
#include "cloud/object_store.h"
#include "files/file_list.h"
#include "query/spark/batching.h"
#include "query/steady_seconds.h"

namespace quern {
namespace {

// What one job may pass through the driver, in place of a shuffle.
constexpr uint64_t kMostReportBytes = 16 << 20;
constexpr uint64_t kPartBytes = 256 << 20;
constexpr uint32_t kPiecesAtOnce = 4;

constexpr std::array kS3Variables = {"AWS_ACCESS_KEY_ID",   "AWS_SECRET_ACCESS_KEY",
                                     "AWS_SESSION_TOKEN",   "AWS_REGION",
                                     "AWS_DEFAULT_REGION",  "AWS_ENDPOINT_URL",
                                     "AWS_ENDPOINT_URL_S3", "AWS_EC2_METADATA_DISABLED"};

// It then travels inside the tasks. As a setting of Spark's it would show in its logs and pages.
void SendVariable(const char* name, ClusterQuery& query) {
  const std::string value = VariableOr(name, "");
  if (!value.empty()) query.environment.push_back(fmt::format("{}={}", name, value));
}

bool InSpark(const Block& block) { return block.file == kInSpark; }

// Whether the tasks' blocks are better sent with them than shuffled.
bool FitInTasks(std::span<const TaskOrder> orders, uint64_t bytes) {
  for (const TaskOrder& order : orders) {
    for (const Block* block : order.blocks) {
      if (InSpark(*block) || block->bytes.size() > bytes) return false;
      bytes -= block->bytes.size();
    }
  }
  return true;
}

Addresses AddressesOf(const Task& task, bool by_partition) {
  if (by_partition) return {AddressOf({task.index}), AddressOf({task.index + 1})};
  return {task.from_key.value_or(""), task.to_key};
}

}  // namespace

class SparkCluster::SparkSession final : public Session {
 public:
  SparkSession(SparkCluster& cluster, std::unique_ptr<Session> local)
      : cluster_(cluster), local_(std::move(local)) {}

  Reply Prepare(const QuerySpec& spec) override {
    Reply plan = local_->Prepare(spec);
    if (!plan.failure && !plan.lacks_store) cluster_.Start(spec, plan);
    return plan;
  }
  void Run(std::span<const TaskOrder> orders, const std::function<bool(Reply)>& take) override {
    if (!orders.empty()) cluster_.RunTasks(orders, take);
  }
  Reply Explain(const std::string& verdicts) override { return local_->Explain(verdicts); }

 private:
  SparkCluster& cluster_;
  const std::unique_ptr<Session> local_;
};

SparkCluster::SparkCluster(Executor& local, SparkOptions options, std::optional<TaskOutput> output)
    : local_(local), options_(std::move(options)), output_(std::move(output)) {}

std::unique_ptr<Session> SparkCluster::Open(std::function<void()> heartbeat) {
  heartbeat_ = heartbeat;
  return std::make_unique<SparkSession>(*this, local_.Open(std::move(heartbeat)));
}

void SparkCluster::Start(const QuerySpec& spec, const Reply& plan) {
  ClusterQuery query{spec, plan.digest, std::filesystem::current_path(), {}, output_};
  query.spec.file_lists = plan.file_lists;
  // An executor need not see a store that the query does not read.
  if (!plan.reads_store) query.spec.snapshot.clear();
  const std::string places =
      spec.store + spec.script + spec.params + (output_ ? output_->folder : "");
  if (places.find(kS3Scheme) != std::string::npos) {
    for (const char* name : kS3Variables) SendVariable(name, query);
  }
  SendVariable(kStandardInputVariable, query);
  query_ = Encode(query);
  plan_ = plan;
  kept_.clear();
  if (driver_) return;
  driver_.emplace(options_);
  // Each slot starts a worker and runs main(), as a local pool does. More may have come meanwhile.
  starting_ = true;
  for (uint32_t started = 0, rounds = 0; started < driver_->slots() && rounds < 3; ++rounds) {
    started = driver_->slots();
    RunJob({.name = "main()", .keep = true, .tasks = {started, {Encode(TaskBatch())}}}, nullptr,
           [](const BatchReport&) { return true; });
  }
  starting_ = false;
}

uint32_t SparkCluster::RunJob(SparkJob job, const Kept* input,
                              const std::function<bool(BatchReport)>& take) {
  job.query = query_;
  if (input != nullptr) job.input = input->job;
  return driver_.value().Run(
      job,
      [&](BatchReport report) {
        if (report.failure) throw Error(report.failure->code, "{}", report.failure->message);
        reaches_output_ = reaches_output_ && report.reaches_output;
        return take(std::move(report));
      },
      heartbeat_);
}

uint64_t SparkCluster::ReportBytes() const {
  return std::min(kMostReportBytes, driver_.value().report_limit() / 4);
}

void SparkCluster::RunTasks(std::span<const TaskOrder> orders,
                            const std::function<bool(Reply)>& take) {
  const Task& first = orders[0].task;
  const Kept* input = kept_.contains(first.stage - 1) ? &kept_[first.stage - 1] : nullptr;
  const bool shuffled = input != nullptr && !FitInTasks(orders, kMostReportBytes);
  const bool lasting = !first.probe && !first.literal;
  SparkJob job{.name = fmt::format("{}stage {}: {}", lasting ? "" : "try ", first.stage + 1,
                                   plan_.stages[first.stage].label),
               .keep = lasting};
  if (shuffled) job.needed = input->taken;
  for (const auto part : DivideIntoBatches(orders, plan_.split_rows, driver_.value().slots())) {
    TaskBatch batch;
    for (const TaskOrder& order : part) {
      Task& task = batch.tasks.emplace_back(order.task);
      // A checkpoint wants every block in its folder.
      if (!order.finished) task.reply_bytes = ReportBytes() / orders.size();
      batch.reads.push_back(AddressesOf(task, shuffled && input->by_partition));
      for (const Block* block : order.blocks) {
        if (!shuffled) task.blocks.push_back(*block);
      }
    }
    job.tasks.push_back({Encode(batch), {batch.reads.front().from, batch.reads.back().to}});
  }

  Kept made;
  result_.clear();
  columns_.clear();
  auto order = orders.begin();
  made.job = RunJob(std::move(job), input, [&](BatchReport report) {
    columns_ += report.columns;
    const uint32_t executor =
        executors_.try_emplace(report.attempt.executor, executors_.size() + 1).first->second;
    double started = SteadySeconds();
    for (const Reply& reply : report.replies) started -= reply.seconds;
    made.taken.push_back(0);
    for (Reply& reply : report.replies) {
      reply.worker = executor;
      reply.attempts = report.attempt.number + 1;
      reply.started = std::exchange(started, started + reply.seconds);
      made.by_partition =
          made.by_partition ||
          std::ranges::count(reply.blocks, Block::Route::kPartition, &Block::route) > 0;
      if (first.stage + 1 == plan_.stages.size()) NoteResult(order->task.index, reply.blocks);
      if (!reply.failure && order->finished) order->finished(reply);
      ++order;
      ++made.taken.back();
      if (!take(std::move(reply))) return false;
    }
    return true;
  });
  if (lasting) kept_[first.stage] = std::move(made);
}

void SparkCluster::NoteResult(uint32_t task, std::span<const Block> blocks) {
  const std::vector<ResultPlace> places = PlacesOf(task, blocks);
  for (size_t i = 0; const Block& block : blocks) {
    result_[places[i++]] = {block.rows, block.length()};
    plan_.partitions = std::max(plan_.partitions, block.partition + 1);
  }
}

bool SparkCluster::Holds(std::span<const Block> result) {
  return std::ranges::any_of(result, InSpark);
}

std::vector<ResultPiece> SparkCluster::CutResult(uint64_t bytes) const {
  std::vector<ResultPiece> pieces;
  auto block = result_.begin();
  for (uint32_t partition = 0; partition < plan_.partitions; ++partition) {
    pieces.push_back({{partition}, {partition + 1}});
    for (uint64_t held = 0; block != result_.end() && block->first.partition == partition;
         ++block) {
      const auto [rows, size] = block->second;
      const uint64_t row_bytes = (size / std::max(rows, 1UL)) + 1;
      for (uint64_t row = 0; row < rows;) {
        if (held >= bytes) {
          const ResultPlace cut = {partition, block->first.task, block->first.row + row};
          pieces.push_back({cut, std::exchange(pieces.back().to, cut)});
          held = 0;
        }
        const uint64_t taken = std::clamp((bytes - held) / row_bytes, 1UL, rows - row);
        row += taken;
        held += taken * row_bytes;
      }
    }
  }
  Check(block == result_.end(), "the pieces cover the result");
  return pieces;
}

void SparkCluster::RunPieces(std::span<const ResultPiece> pieces, SparkJob job,
                             const std::function<bool(BatchReport)>& take) {
  const Kept& input = kept_.at(plan_.stages.size() - 1);
  job.needed = input.taken;
  for (const ResultPiece& piece : pieces) {
    job.tasks.push_back(
        {Encode(TaskBatch{.piece = piece}), {AddressOf(piece.from), AddressOf(piece.to)}});
  }
  RunJob(std::move(job), &input, take);
}

std::vector<std::string> SparkCluster::WriteResult(bool may_divide) {
  std::vector<ResultPiece> pieces =
      CutResult(may_divide && plan_.partitions == 1 ? kPartBytes : UINT64_MAX);
  std::vector<std::string> files;
  for (ResultPiece& piece : pieces) {
    piece.file = files.emplace_back(fmt::format("{}/{}", output_.value().folder, files.size()));
    piece.columns = columns_;
  }
  RunPieces(pieces, {.name = "write the result"}, [](const BatchReport&) { return true; });
  return files;
}

void SparkCluster::FetchResult(
    const std::function<void(uint32_t partition, std::string lines)>& take) {
  const std::vector<ResultPiece> pieces = CutResult(ReportBytes() / 2);
  auto piece = pieces.begin();
  RunPieces(pieces, {.name = "fetch the result", .at_once = kPiecesAtOnce},
            [&](BatchReport report) {
              take((piece++)->from.partition, std::move(report.lines));
              return true;
            });
}

}  // namespace quern
