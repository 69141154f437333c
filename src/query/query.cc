#include "query/query.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "base/units.h"
#include "cloud/any_file_system.h"
#include "query/checkpoint.h"
#include "query/key_ranges.h"
#include "query/script_error.h"
#include "shuffle/block_writer.h"
#include "store/snapshot.h"

namespace quern {
namespace {

constexpr uint64_t kTaskRows = 256 << 10;
constexpr int kMaxPropertyRounds = 3;
// What may pass through the coordinator's memory: of one task, of a stage, and of a last task.
constexpr uint64_t kReplyBytes = 256 << 10;
constexpr uint64_t kStageReplyBytes = 8 << 20;
constexpr uint64_t kResultReplyBytes = 1 << 20;

double SecondsSince(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

size_t StagesThroughLastProbe(const std::vector<StageInfo>& stages) {
  size_t count = stages.size();
  while (count > 0 && !stages[count - 1].needs_probe) --count;
  return count;
}

}  // namespace

void QueryLimits::CheckTime(std::chrono::steady_clock::time_point start) const {
  if (time.count() == 0 || std::chrono::steady_clock::now() - start < time) return;
  throw Error(ErrorCode::kTimeLimit,
              "time limit exceeded: the query took more than {}; see --timeout",
              FormatDuration(time));
}

Query::Query(Executor& executor, QuerySpec spec, QueryLimits limits, QueryListener listener)
    : spec_(std::move(spec)),
      limits_(limits),
      listener_(std::move(listener)),
      session_(executor.Open([this] { Heartbeat(); })) {
  try {
    snapshot_ = Snapshot::Open(AnyFileSystem(), spec_.store);
    spec_.snapshot = snapshot_->token();
  } catch (const Error& error) {
    store_error_ = error;
  }
  spec_.block_folder = spec_.query_folder = folder_.path();
  spec_.optimize = spec_.optimize && !spec_.trace && !spec_.check;
  spec_.disk_limit = limits_.temporary_bytes;
  spec_.partitioned = listener_.output_part != nullptr;
}

void Query::Resume(Checkpoint& checkpoint) { session_ = checkpoint.Wrap(std::move(session_)); }

void Query::Run() {
  try {
    while (!Attempt(/*explain=*/false)) ++stats_.restarts;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kSizeLimit || memory_advice_.empty()) throw;
    throw Error(error.code(), "{}. {}", error.what(), memory_advice_);
  }
}

std::string Query::Explain() {
  while (!Attempt(/*explain=*/true)) ++stats_.restarts;
  Reply reply = session_->Explain(verdicts_);
  if (reply.failure) Fail(reply);
  return std::move(reply.explanation);
}

bool Query::Attempt(bool explain) {
  Reply plan;
  if (!Prepare(plan)) return false;
  const size_t stages = explain ? StagesThroughLastProbe(plan.stages) : plan.stages.size();
  std::vector<Block> input;
  for (uint32_t stage = 0; stage < stages; ++stage) {
    const Clock::time_point start = Clock::now();
    const StageInfo& info = plan.stages[stage];
    const bool last = stage + 1 == stages;
    std::vector<TaskOrder> orders =
        stage == 0 ? std::vector<TaskOrder>(plan.split_rows.size())
                   : DivideBlocks(input, spec_.page_rows != 0 ? spec_.page_rows : kTaskRows);
    for (uint32_t index = 0; index < orders.size(); ++index) {
      orders[index].task.stage = stage;
      orders[index].task.index = index;
      orders[index].task.verdicts = verdicts_;
      orders[index].task.reply_bytes =
          last ? kResultReplyBytes : std::min(kReplyBytes, kStageReplyBytes / orders.size());
    }
    progress_ = {fmt::format("stage {} of {}: {}", stage + 1, stages, info.label), 0,
                 orders.size()};
    stats_.stages.push_back({.label = info.label, .tasks = orders.size()});

    if (info.needs_probe && !Probe(orders)) return false;
    if (explain && last) break;
    for (TaskOrder& order : orders) order.task.verdicts = verdicts_;
    std::vector<Block> shuffle;
    const bool streams = last && !listener_.whole_result;
    if (!RunStage(orders, info, streams ? nullptr : &shuffle)) return false;
    if (!last) folder_.Remove(input, shuffle);
    input = std::move(shuffle);
    stats_.stages.back().seconds = SecondsSince(start);
  }
  if (explain || (listener_.whole_result && listener_.whole_result(input))) return true;
  for (Block& block : input) DeliverOutput(block);
  for (uint32_t part = 0; part < plan.partitions && spec_.partitioned; ++part) {
    listener_.output_part(part, "");
  }
  return true;
}

bool Query::Prepare(Reply& plan) {
  trace_ = {};
  output_.made = logs_.made = task_ = 0;
  progress_ = {"running main()", 0, 1};
  const Clock::time_point start = Clock::now();
  plan = session_->Prepare(spec_);
  stats_ = {spec_.optimize, stats_.restarts, SecondsSince(start)};
  if (plan.lacks_store) throw Error(store_error_.value());
  if (!plan.failure) {
    memory_advice_ = plan.memory_advice;
    DeliverReport(plan);
    return true;
  }
  if (!spec_.optimize) Fail(plan);
  spec_.optimize = false;
  return false;
}

bool Query::Probe(std::span<const TaskOrder> orders) {
  std::vector<TaskOrder> probes(orders.begin(), orders.end());
  for (TaskOrder& order : probes) order.task.probe = true;
  bool conclusive = false;
  const auto take = [&](Reply& reply) {
    conclusive = reply.verdicts.has_value();
    if (conclusive)
      std::tie(verdicts_, memory_advice_) = std::tie(*reply.verdicts, reply.memory_advice);
    return !conclusive;
  };
  // The first is nearly always enough, and the stage would have to wait for any others.
  const std::span<const TaskOrder> all = probes;
  return RunTasks(all.first(1), take) && (conclusive || RunTasks(all.subspan(1), take));
}

// The blocks go to `shuffle`, or with none they are the result.
bool Query::RunStage(std::span<const TaskOrder> orders, const StageInfo& info,
                     std::vector<Block>* shuffle) {
  StageStats& stats = stats_.stages.back();
  bool refuted = false;
  const bool ran = RunTasks(orders, [&](Reply& reply) {
    refuted = reply.verdicts.has_value();
    if (refuted) {
      verdicts_ = *reply.verdicts;
      return false;
    }
    ++progress_.done;
    DeliverReport(reply);
    stats.rows_in += reply.rows_in;
    // A task from a checkpoint has no place in time.
    const double began = std::chrono::duration<double>(start_.time_since_epoch()).count();
    stats.runs.push_back(
        {std::max(reply.started - began, 0.0), reply.seconds, reply.worker, reply.attempts});
    if (spec_.trace) trace_.Add(reply.trace);
    for (Block& block : reply.blocks) {
      stats.rows_out += block.rows;
      stats.bytes_out += block.length();
      if (shuffle == nullptr) {
        DeliverOutput(block);
      } else {
        shuffle->push_back(std::move(block));
      }
    }
    if (shuffle == nullptr) {
      folder_.Remove(reply.blocks);
    } else {
      CheckDiskUse(stats.bytes_out, limits_.temporary_bytes);
    }
    return !info.wanted_rows || stats.rows_out < *info.wanted_rows;
  });
  return ran && !refuted;
}

// Replies come in order, so the failure that counts is that of the lowest task.
bool Query::RunTasks(std::span<const TaskOrder> orders, const std::function<bool(Reply&)>& take) {
  size_t taken = 0;
  Reply failed;
  session_->Run(orders, [&](Reply reply) {
    task_ = orders[taken].task.index + 1;
    if (reply.failure) {
      failed = std::move(reply);
      return false;
    }
    ++taken;
    return take(reply);
  });
  if (failed.failure) Recover(orders[taken], failed);
  return !failed.failure;
}

// Throws the error that the user should see, or changes the spec so that another attempt may work.
void Query::Recover(TaskOrder order, const Reply& failed) {
  if (!failed.failure->missed_properties.empty()) {
    SupplyProperties(failed.failure->missed_properties);
    return;
  }
  if (failed.failure->oversized_batch && std::exchange(spec_.use_routines, false)) return;
  if (failed.failure->code != ErrorCode::kScript) Fail(failed);
  // Only the user's own text, run as the stage would run it, gives a faithful error and log.
  if (spec_.optimize || order.task.probe) {
    order.task.literal = true;
    order.task.probe = false;
    session_->Run({&order, 1}, [this](const Reply& reply) {
      if (reply.failure) Fail(reply);
      return true;
    });
  }
  if (!spec_.optimize) Fail(failed);
  spec_.optimize = false;
}

void Query::SupplyProperties(const std::vector<std::string>& names) {
  Check(!spec_.all_properties, "no property is missed when all are supplied");
  spec_.more_properties.insert(spec_.more_properties.end(), names.begin(), names.end());
  spec_.all_properties = ++property_rounds_ > kMaxPropertyRounds;
}

void Query::Fail(const Reply& reply) {
  DeliverLogs(reply);
  if (reply.failure->fault) throw ScriptError(spec_.script_name, *reply.failure->fault);
  throw Error(reply.failure->code, "{}", reply.failure->message);
}

uint64_t Query::Position::Advance(uint64_t count) {
  const uint64_t repeated = std::min(count, delivered - made);
  made += count;
  delivered = std::max(delivered, made);
  return repeated;
}

void Query::DeliverLogs(const Reply& reply) {
  if (!listener_.log) return;
  if (listener_.log_source) listener_.log_source(task_ == 0 ? 0 : stats_.stages.size(), task_);
  const auto deliver = [this](std::string_view entry) {
    if (logs_.Advance(1) == 0) listener_.log(entry);
  };
  for (const std::string& entry : reply.logs) deliver(entry);
  if (reply.logs_left_out > 0) {
    deliver(fmt::format("({} more log entries left out)", FormatCount(reply.logs_left_out)));
  }
}

void Query::DeliverReport(const Reply& reply) {
  DeliverLogs(reply);
  for (const Count& count : reply.counts) stats_.counters[count.name] += count.amount;
  for (const std::string& note : reply.notes) {
    if (notes_.insert(note).second && listener_.note) listener_.note(note);
  }
}

void Query::DeliverOutput(Block& block) {
  Heartbeat();
  std::string lines = std::move(block.bytes);
  if (!block.file.empty()) ReadBlock(block, lines);
  lines.erase(0, SizeOfLines(lines, output_.Advance(block.rows)));
  if (listener_.output_part) {
    listener_.output_part(block.partition, std::move(lines));
  } else if (listener_.output && !lines.empty()) {
    listener_.output(std::move(lines));
  }
}

void Query::Heartbeat() const {
  limits_.CheckTime(start_);
  if (listener_.progress) listener_.progress(progress_);
}

}  // namespace quern
