#include "optimize/optimizer.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "optimize/interpreter.h"
#include "optimize/plan_flow.h"
#include "optimize/rewrite.h"
#include "optimize/script.h"
#include "plan/routine.h"

namespace quern {
namespace {

using optimize::Interpreter;
using optimize::Script;
using optimize::Slot;
using optimize::SyntaxTree;

// A script with more is a bundle, whose set-up would use up the budget.
constexpr size_t kMostFunctionsFollowed = 120;

size_t BudgetFor(const Script& script) { return 200'000 + (8 * script.node_count()); }

bool HasComputedMembers(const Usage& usage) {
  return usage.computed_members || std::ranges::any_of(usage.members, [](const auto& member) {
           return HasComputedMembers(member.second);
         });
}

void AddFastPaths(optimize::Rewrite& rewrite, std::vector<CallbackFacts>& callbacks) {
  const bool allowed = MayRewrite(rewrite.interpreter);
  const bool trusted = allowed && rewrite.interpreter.heap().trusts_builtins();
  if (allowed) MemoizeParts(rewrite, callbacks);
  for (size_t index = 0; index < callbacks.size() && trusted; ++index) {
    if (rewrite.flow.slots()[index].function != nullptr)
      ReplaceDates(rewrite, index, callbacks[index]);
  }
  if (trusted) ReplaceSplits(rewrite);
  for (size_t index = 0; index < callbacks.size(); ++index) {
    const Slot& slot = rewrite.flow.slots()[index];
    if (slot.function == nullptr) continue;
    if (slot.use == Slot::Use::kFilter && slot.on_records && allowed) {
      if (trusted) FindTests(rewrite, index, callbacks[index]);
      if (!callbacks[index].only_tests) AttachGuard(rewrite, index, callbacks[index]);
    } else if (slot.use == Slot::Use::kMap && trusted) {
      FindFields(rewrite, index, callbacks[index]);
    } else if (slot.use == Slot::Use::kReducer) {
      callbacks[index].obstacle = "the script looks at errors or at its own text";
      if (allowed) AttachTwin(rewrite, index, callbacks);
      if (trusted) FindNeededEvents(rewrite, index, callbacks[index]);
    }
    if (trusted) FindRoutine(rewrite, index, callbacks[index]);
  }
}

// Adds to `analysis`, and returns false with no change if the interpreter gives up.
bool Prove(const Script& script, const Plan& plan, Interpreter::Options options,
           Analysis& analysis) try {
  Analysis proved = analysis;
  Interpreter interpreter(script, options);
  optimize::PlanFlow flow(interpreter, plan);
  optimize::Rewrite rewrite = {interpreter, flow};
  RewritePresenceTests(rewrite);
  for (size_t index = 0; index < proved.callbacks.size(); ++index) {
    const Slot& slot = flow.slots()[index];
    if (slot.function == nullptr) continue;
    static_cast<ElementFacts&>(proved.callbacks[index]) = flow.FactsOf(slot);
    proved.callbacks[index].obstacle = slot.activity().impurity;
  }
  std::ranges::move(flow.Usages(), proved.usage.begin());
  proved.may_copy = flow.StepsThatMayCopy();
  AddFastPaths(rewrite, proved.callbacks);
  if (!rewrite.edits.empty())
    proved.script = optimize::Printer(rewrite.edits).Print(script.program());
  proved.only_adds = !rewrite.edits.replaces() &&
                     std::ranges::none_of(proved.callbacks, [](const CallbackFacts& facts) {
                       return facts.routine && facts.routine->outer.empty();
                     });
  if (std::ranges::any_of(proved.usage, HasComputedMembers)) {
    proved.strings.assign(script.spelled().begin(), script.spelled().end());
    std::ranges::sort(proved.strings);
  }
  analysis = std::move(proved);
  return true;
} catch (const optimize::GiveUp&) {
  return false;
}

// Whether the script's callbacks could be analysed. If not, each has an obstacle.
bool AnalyseScript(std::string_view text, const Plan& plan, OptimizeLevel level,
                   Analysis& analysis) {
  const auto blame = [&analysis](const std::string& obstacle) {
    for (CallbackFacts& facts : analysis.callbacks) facts.obstacle = obstacle;
    return false;
  };
  std::unique_ptr<SyntaxTree> tree = SyntaxTree::Parse(text);
  if (tree == nullptr) return blame("the script nests too deeply or has rare syntax");
  const Script script(std::move(tree));
  for (size_t index = 0; index < plan.callbacks.size(); ++index) {
    const optimize::Node* function = script.FunctionOf(plan.callbacks[index]);
    analysis.callbacks[index].reads_previous = function == nullptr || ReadsPrevious(*function);
  }
  if (level == OptimizeLevel::kNone) return blame("the optimiser is off");
  if (!script.obstacle().empty()) return blame(script.obstacle());

  blame("it is not written out in the script");
  Interpreter::Options options = {.trusts_builtins = level == OptimizeLevel::kFull,
                                  .budget = BudgetFor(script)};
  if (script.function_count() <= kMostFunctionsFollowed && Prove(script, plan, options, analysis)) {
    return true;
  }
  options.follows_set_up = false;
  return Prove(script, plan, options, analysis) || blame("the script is too intricate to analyse");
}

}  // namespace

Analysis Optimize(std::string_view script, const Plan& plan, OptimizeLevel level) {
  Analysis analysis;
  analysis.callbacks.resize(plan.callbacks.size());
  analysis.usage.assign(plan.steps.size() + 1, Usage::Whole());
  const bool analysed = !plan.callbacks.empty() && AnalyseScript(script, plan, level, analysis);
  if (!analysed && level != OptimizeLevel::kNone) {
    // The native steps can still be followed, with every callback as unknown code.
    const Script blank(SyntaxTree::Parse(";"));
    Prove(blank, plan, {.follows_set_up = false, .budget = BudgetFor(blank)}, analysis);
  }
  return analysis;
}

}  // namespace quern
