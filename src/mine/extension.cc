#include "mine/extension.h"

#include <algorithm>
#include <cmath>

#include "base/json.h"
#include "mine/input/basket_lines.h"
#include "mine/input/basket_output.h"
#include "mine/stages/stages.h"

namespace quern::mining {
namespace {

// What quern.fpgrowth returns has to fit in the script's heap.
constexpr uint64_t kMostInScript = 2'000'000;

struct NamedStage {
  const char* label;
  StageFunction* run;
};

template <StageFunction* kForFpGrowth, StageFunction* kForCombinations>
void ByMethod(Job& job, const TaskInput& task, BlockSink& out) {
  const bool combine = job.CatalogOf(task).method == Method::kCombinations;
  (combine ? kForCombinations : kForFpGrowth)(job, task, out);
}

// From pages to findings that are ready to be written.
std::vector<NamedStage> StagesOf(const Options& options) {
  std::vector<NamedStage> stages;
  if (options.input == Input::kOrderLines) {
    stages = {
        {"plan orders", PlanOrders}, {"spread orders", SpreadOrders}, {"join orders", JoinOrders}};
  }
  if (options.product == Product::kEvaluation) stages.push_back({"hold out", HoldOut});
  stages.push_back({"rank items", RankItems});
  stages.push_back({"map baskets", ByMethod<ProjectBaskets, EmitCombinations>});
  stages.push_back({"mine", ByMethod<GrowPatterns, SumCombinations>});
  if (options.derived()) {
    stages.push_back({"plan subsets", PlanSubsets});
    stages.push_back({"spread itemsets", SpreadItemsets});
    stages.push_back(
        {options.target == Target::kRules ? "make rules" : "drop implied sets", DeriveFromSubsets});
  }
  stages.push_back({"collect", CollectFindings});
  return stages;
}

class BlockList final : public BlockSink {
 public:
  void Put(Block block) override { blocks.push_back(std::move(block)); }

  std::vector<Block> blocks;
};

void AppendElements(const Block& lines, Value::Array& elements) {
  ForEachLine(lines.bytes, [&](std::string_view line) {
    elements.push_back(line.starts_with('{') ? Value::Json(line) : ParseJson(line));
  });
}

// The results as elements, for the steps after the mining. Rules have a column for each field,
// since JSON cannot hold the infinite conviction of one that never fails.
class ResultInput final : public StageInput {
 public:
  ResultInput(Context& context, std::shared_ptr<Job> job) : job_(std::move(job)) {
    const Options& options = job_->options;
    if (options.target != Target::kRules || options.product != Product::kList) {
      shape_ = context.NewColumn(kAnything);
      return;
    }
    std::vector<std::pair<std::string, Shape>> fields;
    for (const std::string side : {"antecedent", "consequent"}) {
      fields.emplace_back(side, context.NewColumn(kObjects));
      if (options.named) fields.emplace_back(side + "_names", context.NewColumn(kObjects));
    }
    for (const char* name : {"count", "support", "confidence", "lift", "leverage", "conviction"}) {
      fields.emplace_back(name, context.NewColumn(kNumbers));
    }
    shape_ = Shape::Object(std::move(fields));
  }

  Shape shape() const override { return shape_; }

  uint64_t Read(const TaskInput& task, const TakeBatch& take) override {
    BlockList lines;
    WriteResult(*job_, task, lines);
    Value::Array elements;
    for (const Block& block : lines.blocks) AppendElements(block, elements);
    const uint32_t chosen = job_->environment.batch_rows;
    const size_t step = chosen != 0 ? chosen : 4096;
    for (size_t first = 0; first < elements.size(); first += step) {
      const size_t size = std::min(step, elements.size() - first);
      if (!take(BatchOf(std::span(elements).subspan(first, size)))) break;
    }
    return elements.size();
  }

 private:
  ColumnBatch BatchOf(std::span<Value> elements) const {
    ColumnBatch batch(elements.size());
    if (shape_.is(Shape::Kind::kColumn)) {
      batch.Set(shape_.column, Vector::Of({elements.begin(), elements.end()}));
      return batch;
    }
    for (Value& rule : elements) rule = rule.Parsed();
    for (size_t field = 0; field < shape_.children.size(); ++field) {
      const bool numbers = shape_.children[field].holds == kNumbers;
      Vector column;
      Value::Array lists;
      for (Value& rule : elements) {
        const Value& value = rule.fields()[field].second;
        if (numbers) column.numbers.push_back(value.nullish() ? HUGE_VAL : value.number());
        if (!numbers) lists.push_back(value);
      }
      batch.Set(shape_.children[field].column,
                numbers ? std::move(column) : Vector::Of(std::move(lists)));
    }
    for (Value& rule : elements) rule = {};
    return batch;
  }

  const std::shared_ptr<Job> job_;
  Shape shape_;
};

void BuildStep(Context& context, const Step& step, StageBuilder& builder) {
  const auto job = std::make_shared<Job>(Options::Read(step.options), context.environment());
  std::vector<ValueRequest> requests;
  for (const Accessor& key : step.keys) requests.push_back({key, Role::kValue, "value"});
  std::vector<uint32_t> columns;
  for (const std::vector<Shape>& bound :
       builder.pipeline().Bind(requests, PipelineBuilder::Elements::kUnused, builder.usage())) {
    columns.push_back(bound[0].column);
  }
  builder.EndStage(MakeBasketOutput(job, std::move(columns)));
  const auto add = [&](NamedStage stage) {
    builder.AddBlockStage(stage.label, [job, stage](const TaskInput& task, BlockSink& out) {
      stage.run(*job, task, out);
    });
  };
  std::ranges::for_each(StagesOf(job->options), add);
  if (builder.last_step()) return add({"write", WriteResult});
  builder.StartStage("results", std::make_shared<ResultInput>(context, job));
}

// The same stages, one task after another, with their blocks in memory.
Value MineBatch(const TaskEnvironment& environment, const Value& argument) {
  Options options = Options::Read(argument.Member("options"));
  options.most_results = kMostInScript;
  Job job(options, environment);
  BlockList out;
  PageBuilder builder(options, job.task_words(),
                      [&](const Page& page) { page.Put(out, kEveryTask); });
  const Value baskets = argument.Member("baskets");
  for (const Value& basket : baskets.items()) {
    AddArray(basket, builder);
    builder.EndBasket();
  }
  builder.Flush();

  std::vector<NamedStage> stages = StagesOf(options);
  stages.push_back({"write", WriteResult});
  for (const NamedStage& stage : stages) {
    std::vector<Block> shared;
    std::vector<std::vector<Block>> own(1);
    for (Block& block : std::exchange(out.blocks, {})) {
      own.resize(std::max<size_t>(own.size(), block.partition + 1));
      (block.route == Block::Route::kAll ? shared : own[block.partition])
          .push_back(std::move(block));
    }
    const size_t shared_size = shared.size();
    for (uint32_t index = 0; index < own.size(); ++index) {
      shared.resize(shared_size);
      std::ranges::move(own[index], std::back_inserter(shared));
      stage.run(job, {.index = index, .blocks = shared, .verdicts = Verdicts()}, out);
    }
  }
  Value::Array elements;
  for (const Block& block : out.blocks) AppendElements(block, elements);
  return Value::MakeArray(std::move(elements));
}

}  // namespace
}  // namespace quern::mining

void quern::AddMining(Extensions& extensions) {
  extensions.sources["baskets"] = [](Context& context, const Value& options, const Usage&) {
    return mining::MakeBasketLineSource(context, options);
  };
  for (const char* name : {"itemsets", "rules", "boughtTogether"}) {
    extensions.steps[name] = mining::BuildStep;
  }
  extensions.functions["fpgrowth"] = mining::MineBatch;
}
