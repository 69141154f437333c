#include "base/json.h"
#include "base/units.h"
#include "mine/model/model.h"
#include "mine/results/result_lines.h"
#include "mine/stages/stages.h"

namespace quern::mining {
namespace {

Value Number(auto number) { return Value::Number(static_cast<double>(number)); }

void PutLine(BlockSink& out, const std::string& json) {
  out.Put({.bytes = json + "\n", .rows = 1});
}

Value ModelHeader(const Options& options, const Catalog& catalog, uint64_t rules) {
  Value::Array items;
  Value::Array names;
  Value::Array counts;
  for (size_t rank = 0; rank < catalog.items.size(); ++rank) {
    items.push_back(ItemValue(catalog.items[rank]));
    counts.push_back(Number(catalog.counts[rank]));
    if (!options.named) continue;
    names.push_back(catalog.names[rank].empty() ? items.back() : ItemValue(catalog.names[rank]));
  }
  return Value::MakeObject({{"format", Value::String(kModelFormat)},
                            {"version", Number(kModelVersion)},
                            {"baskets", Number(catalog.baskets)},
                            {"min_count", Number(catalog.min_count)},
                            {"min_confidence", Number(options.Confidence())},
                            {"rules", Number(rules)},
                            {"items", Value::MakeArray(std::move(items))},
                            {"names", options.named ? Value::MakeArray(std::move(names)) : Value()},
                            {"counts", Value::MakeArray(std::move(counts))}});
}

Value Evaluate(std::string_view label, const RuleList& rules, const Options& options,
               const Catalog& catalog) {
  const RuleTrie trie(rules, catalog.items.size());
  std::vector<bool> shown(catalog.items.size());
  double hits = 0;
  for (const Trial& trial : catalog.trials) {
    for (const RuleTrie::Pick& pick : trie.Rank(trial.items, options.top)) {
      hits += pick.item == trial.hidden ? 1 : 0;
      shown[pick.item] = true;
    }
  }
  const auto covered = static_cast<double>(std::count(shown.begin(), shown.end(), true));
  return Value::MakeObject({{"recommender", Value::String(label)},
                            {"top", Number(options.top)},
                            {"baskets", Number(catalog.trials.size())},
                            {"hits", Number(hits)},
                            {"hit_rate", Number(hits / catalog.trials.size())},
                            {"coverage", Number(covered / catalog.distinct_items)}});
}

void WriteEvaluation(const Job& job, const Catalog& catalog, const TaskInput& task,
                     BlockSink& out) {
  if (catalog.trials.empty()) {
    throw Error(ErrorCode::kBadInput, "none of the baskets that were held out has two items");
  }
  RuleList rules;
  for (const Block* block : BlocksOf(task, Tag::kFindings)) {
    uint64_t left = block->rows;
    ForEachFinding(*block, [&](const Finding& rule) {
      rules.Add(rule.first, rule.second[0], rule.count, rule.first_count);
      return --left > 0;
    });
  }
  PutLine(out, ToJson(Evaluate("rules", rules, job.options, catalog)));
  PutLine(out, ToJson(Evaluate("popularity", {}, job.options, catalog)));
}

}  // namespace

void WriteResult(Job& job, const TaskInput& task, BlockSink& out) {
  job.shared_miner.reset();
  const Options& options = job.options;
  const uint64_t total = BlocksOf(task, Tag::kNumber).at(0)->rows;
  if (options.product == Product::kCount) return PutLine(out, std::to_string(total));
  const Catalog& catalog = job.CatalogOf(task);
  if (options.recommends() && task.index == 0) {
    job.environment.notes.push_back(
        fmt::format("The model has {} rules, from {} baskets of {} items.", FormatCount(total),
                    FormatCount(catalog.baskets), FormatCount(catalog.distinct_items)));
    if (options.product == Product::kEvaluation) return WriteEvaluation(job, catalog, task, out);
    PutLine(out, ToJson(ModelHeader(options, catalog, total)));
  }
  for (const Block* block : BlocksOf(task, Tag::kFindings)) {
    if (!job.result_lines) job.result_lines = std::make_shared<ResultLines>(options, catalog);
    out.Put({.bytes = job.result_lines->Write(*block), .rows = block->rows});
  }
}

}  // namespace quern::mining
