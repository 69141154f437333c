#include "worker/prepared_query.h"

#include <set>

#include "base/json.h"
#include "base/process.h"
#include "exec/compile/program_builder.h"
#include "exec/table_limit.h"
#include "optimize/optimizer.h"
#include "plan/routine.h"
#include "shuffle/block_writer.h"

namespace quern {
namespace {

// The same in every worker, since they are one program.
uint64_t Digest(const std::string& text) { return std::hash<std::string>()(text); }

OptimizeLevel LevelFor(Builtins builtins) {
  if (builtins == Builtins::kIntact) return OptimizeLevel::kFull;
  return builtins == Builtins::kReplaced ? OptimizeLevel::kDistrustBuiltins : OptimizeLevel::kNone;
}

void CollectStrings(const Value& value, std::set<std::string>& strings) {
  if (value.is(Value::Kind::kString)) strings.insert(value.text());
  if (value.is(Value::Kind::kArray)) {
    for (const Value& item : value.items()) CollectStrings(item, strings);
  }
  if (!value.is(Value::Kind::kObject)) return;
  for (const auto& [name, field] : value.fields()) {
    strings.insert(name);
    CollectStrings(field, strings);
  }
}

}  // namespace

// A sort, a hash table that grows or a garbage collection needs as much again, for a moment.
PreparedQuery::PreparedQuery(ScriptHost& host, const Extensions& extensions, QuerySpec spec,
                             std::shared_ptr<const Snapshot> snapshot, uint64_t memory)
    : host_(host),
      extensions_(extensions),
      spec_(std::move(spec)),
      snapshot_(std::move(snapshot)),
      environment_{.snapshot = snapshot_.get(),
                   .allowed_folders = spec_.allowed_folders,
                   .memory = memory / 5 * 2,
                   .temporary_folder = TemporaryFolder(),
                   .block_folder = spec_.block_folder,
                   .batch_rows = spec_.batch_rows,
                   .split_rows = spec_.split_rows,
                   .page_rows = spec_.page_rows,
                   .always_spill = spec_.always_spill} {
  for (const auto& [patterns, files] : spec_.file_lists) environment_.file_lists[patterns] = files;
}

Plan PreparedQuery::Load(Compiled& compiled, const std::string& source, bool rewritten) {
  compiled.session = host_.NewSession();
  const uint64_t seed = Digest(fmt::format("{} {} {}", spec_.now, spec_.params, spec_.script));
  const auto call = [this](const std::string& name, const Value& argument) {
    if (name == "callbackLine")
      return Value::Number(plan_.callbacks.at(static_cast<size_t>(argument.number())).line);
    return extensions_.functions.at(name)(environment_, argument);
  };
  return compiled.session->Load(
      {source, spec_.script_name, spec_.params, spec_.now, static_cast<uint32_t>(seed), rewritten,
       spec_.trace, spec_.check, call, TableLimit(environment_)},
      *snapshot_);
}

void PreparedQuery::OptimizeAndCompile() {
  const bool inspect = spec_.optimize && !plan_.callbacks.empty();
  const OptimizeLevel level = inspect          ? LevelFor(main_.session->builtins())
                              : spec_.optimize ? OptimizeLevel::kFull
                                               : OptimizeLevel::kNone;
  analysis_ = quern::Optimize(spec_.script, plan_, level);
  if (analysis_.script && !analysis_.only_adds) LoadOptimized();
  for (uint32_t slot = 0; CallbackFacts& facts : analysis_.callbacks) {
    if (!spec_.use_routines) facts.routine = nullptr;
    if (facts.routine) facts.outer = main_.session->OuterValues(slot, facts.routine->outer);
    ++slot;
  }
  Compile(main_, UINT32_MAX);
  if (!analysis_.only_adds || !main_.session->uses_derived()) return;
  main_.program.reset();
  main_.context.reset();
  LoadOptimized();
  Compile(main_, UINT32_MAX);
}

void PreparedQuery::LoadOptimized() {
  const std::string plan_text = main_.session->plan_text();
  Load(main_, analysis_.script.value(), /*rewritten=*/true);
  // A script can look at its own functions' text. The query then runs again unoptimised.
  if (main_.session->plan_text() != plan_text) {
    throw Error(ErrorCode::kScript, "the optimised script gives another plan");
  }
}

void PreparedQuery::Compile(Compiled& compiled, uint32_t first_literal_stage) {
  if (!spec_.optimize || first_literal_stage != UINT32_MAX) {
    compiled.session->KeepRecordsForErrors();
  }
  std::set<std::string> guesses(analysis_.strings.begin(), analysis_.strings.end());
  guesses.insert(spec_.more_properties.begin(), spec_.more_properties.end());
  CollectStrings(ParseJson(spec_.params), guesses);
  Context& context =
      compiled.context.emplace(environment_, *compiled.session,
                               Projector(*snapshot_, std::move(guesses), spec_.all_properties));
  compiled.program.emplace(ProgramBuilder(context, plan_, analysis_,
                                          {first_literal_stage, spec_.partitioned, spec_.user})
                               .Build(extensions_));
}

void PreparedQuery::Prepare(Reply& reply) {
  plan_ = Load(main_, spec_.script, /*rewritten=*/false);
  reply.reads_store = plan_.source.stored();
  reply.lacks_store = reply.reads_store && spec_.snapshot.empty();
  if (reply.lacks_store) return;
  top_level_logs_ = main_.session->TakeLogs();
  Report(main_, reply);
  OptimizeAndCompile();
  std::ranges::move(std::exchange(environment_.notes, {}), std::back_inserter(reply.notes));
  reply.memory_advice = MemoryAdvice(Verdicts());
  const Program& program = main_.program.value();
  reply.digest = Digest(main_.session->plan_text() + program.source->Fingerprint());
  for (size_t i = 0; i < program.stages.size(); ++i) {
    const Program::Stage& stage = program.stages[i];
    reply.stages.push_back(
        {program.explanation.label(i), stage.probed != nullptr, stage.wanted_rows});
  }
  reply.split_rows = program.source->SplitRows();
  reply.partitions = program.partitions;
  for (const auto& [patterns, files] : environment_.file_lists) {
    reply.file_lists.push_back({patterns, files});
  }
}

void PreparedQuery::Run(const Task& task, Reply& reply) {
  literal_ = nullptr;
  if (task.literal) {
    literal_ = std::make_unique<Compiled>();
    Load(*literal_, spec_.script, /*rewritten=*/false);
    literal_->session->TakeLogs();
    Compile(*literal_, task.stage);
  }
  Compiled& compiled = task.literal ? *literal_ : main_;
  Reply stale;
  Report(compiled, stale);
  compiled.session->StartTask(task.stage, task.index);
  TaskInput input{
      task.stage, task.index, task.blocks, {task.from_key, task.to_key}, Verdicts(task.verdicts)};
  if (task.probe) {
    if (const auto verdicts = compiled.program.value().Probe(input)) {
      reply.verdicts = verdicts->text();
      reply.memory_advice = MemoryAdvice(*verdicts);
    }
    compiled.session->TakeLogs();
    return;
  }
  BlockWriter blocks(spec_.block_folder, task.reply_bytes, spec_.disk_limit);
  try {
    reply.rows_in = compiled.program.value().Run(input, blocks);
  } catch (const RefutedMerge& refuted) {
    input.verdicts.Set(refuted.callback, std::nullopt);
    reply.verdicts = input.verdicts.text();
    return;
  }
  reply.blocks = blocks.Release();
  if (spec_.trace) reply.trace = compiled.session->TakeTrace();
  Report(compiled, reply);
}

void PreparedQuery::Report(const Compiled& compiled, Reply& reply) {
  compiled.session->TakeCounts(environment_.counters);
  for (const auto& [name, amount] : std::exchange(environment_.counters, {})) {
    reply.counts.push_back({name, amount});
  }
  reply.notes = std::exchange(environment_.notes, {});
  std::ranges::copy(std::exchange(environment_.opened_files, {}),
                    std::back_inserter(reply.opened_files));
}

void PreparedQuery::Explain(const Task& task, Reply& reply) const {
  reply.explanation = main_.program.value().explanation.Text(Verdicts(task.verdicts));
}

Logs PreparedQuery::TakeLogs() {
  if (!top_level_logs_.entries.empty()) return std::exchange(top_level_logs_, {});
  const Compiled& latest = literal_ ? *literal_ : main_;
  return latest.session ? latest.session->TakeLogs() : Logs();
}

std::string PreparedQuery::MemoryAdvice(const Verdicts& verdicts) const {
  for (const Step& step : plan_.steps) {
    for (const Reducer& reducer : step.reducers) {
      if (reducer.kind == Reducer::Kind::kCollect) {
        return "quern.reducer.collect holds all of a group's values. The reduce of mapReduce can "
               "go through any number.";
      }
      if (reducer.kind == Reducer::Kind::kGroupLimits) {
        return "applyGroupLimits holds all the rows that it chooses from. Filter them first, or "
               "use sortDesc and limit.";
      }
      const bool grouping = step.kind == Step::Kind::kReduce || step.kind == Step::Kind::kGroupBy;
      if (!grouping || reducer.kind != Reducer::Kind::kCustom) continue;
      if (analysis_.callbacks[reducer.callback].reads_previous &&
          !verdicts.refuted(reducer.callback)) {
        continue;
      }
      return fmt::format(
          "The reducer on line {} gets each group's items all at once. Make it merge the partial "
          "results in its first argument with the items in its second, and it will get them in "
          "small batches.",
          plan_.callbacks[reducer.callback].line);
    }
  }
  const bool by_user = std::ranges::any_of(plan_.steps, &Step::by_user);
  return by_user ? "Each user's events are held at once, as are all those with no id. If one id "
                   "has millions, leave it out with a selector or narrow the dates."
                 : "";
}

}  // namespace quern
