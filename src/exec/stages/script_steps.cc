#include "exec/stages/script_steps.h"

#include <algorithm>

#include "base/error.h"

namespace quern {
namespace {

// A table of keys beyond this size is too slow to pay for what more it combines.
constexpr uint64_t kMaxCombinerBytes = 128 << 20;
// Nothing says how large a script's values are, so few are in flight at once.
constexpr uint32_t kMaxBatchRows = 2048;

class ScriptSource : public SourceInput {
 public:
  ScriptSource(Context& context, const Source& source)
      : reader_(context, source.script_operator, Shape()), splits_(std::max(source.splits, 1U)) {}

  Shape shape() const override { return reader_.elements(); }
  uint64_t Read(const TaskInput& task, const TakeBatch& take) override {
    return reader_.Run(task.index, 0, nullptr, take);
  }
  std::vector<uint64_t> SplitRows() const override { return std::vector<uint64_t>(splits_, 1); }
  // The splits are in the plan.
  std::string Fingerprint() const override { return ""; }
  std::string Describe() const override {
    return fmt::format("read: JavaScript, {} {}", splits_, splits_ == 1 ? "task" : "tasks");
  }

 private:
  ScriptStep reader_;
  uint32_t splits_;
};

}  // namespace

ScriptStep::ScriptStep(Context& context, uint32_t script_operator, const Shape& input)
    : environment_(context.environment()),
      operator_(context.engine().MakeOperator(script_operator)),
      input_(input.column),
      elements_(context.NewColumn(kScript)),
      keys_(context.NewColumn(kAnything | kVaried)) {}

void ScriptStep::Start(const TaskInput& task) {
  const uint64_t room = std::min(environment_.memory / 4, kMaxCombinerBytes);
  operator_->Start(task.index, environment_.always_spill ? 0 : room, nullptr);
}

bool ScriptStep::Add(ColumnBatch& batch, const TakeBatch& next) {
  operator_->Push(&batch.Column(input_));
  return Drain(next);
}

bool ScriptStep::Finish(const TakeBatch& next) {
  operator_->Push(nullptr);
  return Drain(next);
}

uint64_t ScriptStep::Run(uint32_t task, uint64_t room, ScriptOperator::MoreRuns more,
                         const TakeBatch& take) {
  operator_->Start(task, room, std::move(more));
  uint64_t rows = 0;
  Drain([&](ColumnBatch batch) {
    rows += batch.size();
    return take(std::move(batch));
  });
  return rows;
}

bool ScriptStep::Drain(const TakeBatch& next) {
  const uint32_t rows = std::min(environment_.rows_per_batch(), kMaxBatchRows);
  while (std::optional<ScriptOperator::Output> output = operator_->Pull(rows)) {
    ColumnBatch batch(output->elements.size());
    batch.Set(elements_.column, std::move(output->elements));
    if (output->keys.size() > 0) batch.Set(keys_.column, std::move(output->keys));
    if (!next(std::move(batch))) return false;
  }
  return true;
}

std::shared_ptr<SourceInput> MakeScriptSource(Context& context, const Source& source) {
  return std::make_shared<ScriptSource>(context, source);
}

}  // namespace quern
