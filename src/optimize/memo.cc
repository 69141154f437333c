// Finds the costly expressions that are pure functions of one time or one string.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <unordered_set>

#include "optimize/library.h"
#include "optimize/rewrite.h"

namespace quern::optimize {
namespace {

using Class = Object::Class;
using Phase = Activity::Phase;

enum class Operand : uint8_t { kTime, kDate, kText };

struct Candidate {
  const Node* expression = nullptr;
  // The reads of its operand, which all have the same text.
  std::vector<const Node*> holes;
  // The innermost one that declares a variable that it uses.
  const Node* scope = nullptr;
  bool uses_variables = false;
};

// Whether it evaluates each of its operands once, and has no effect of its own.
bool IsStraight(const Node& node) {
  switch (node.kind) {
    case Kind::kBinary:
      return !IsAmong(node.token, "&& || ?? in");
    case Kind::kUnary:
      return node.token != "delete";
    case Kind::kMember:
    case Kind::kCall:
      return !node.optional;
    case Kind::kIdentifier:
      return !node.shorthand;
    default:
      return (node.kind >= Kind::kNumber && node.kind <= Kind::kObject) || node.is(Kind::kNew) ||
             node.is(Kind::kList) || node.is(Kind::kName) || node.is(Kind::kPair);
  }
}

bool IsCallback(const Frame* frame) { return frame->activity->phase == Phase::kCallback; }

class Memoizer {
 public:
  Memoizer(Rewrite& rewrite, std::vector<CallbackFacts>& callbacks)
      : rewrite_(rewrite), interpreter_(rewrite.interpreter), callbacks_(callbacks) {}

  void Run() {
    // Probes add frames of their own.
    std::vector<std::pair<const Node*, std::vector<Frame*>>> functions;
    for (const Node* function : interpreter_.functions_called()) {
      functions.emplace_back(function, interpreter_.FramesOf(*function));
    }
    for (auto& [function, frames] : functions) {
      frames_ = std::move(frames);
      if (std::ranges::any_of(frames_, [this](const Frame* frame) { return NeedsHelp(*frame); })) {
        Search(function->Get(Role::kBody));
      }
    }
  }

 private:
  std::optional<size_t> SlotOf(const Frame& frame) const {
    const std::vector<Slot>& slots = rewrite_.flow.slots();
    const auto found = std::ranges::find_if(slots, [&frame](const Slot& slot) {
      return slot.start != nullptr && slot.start->activity == frame.activity;
    });
    return found == slots.end() ? std::nullopt : std::optional(found - slots.begin());
  }

  // Whether it runs for a callback that is costly, and cannot be tabulated as a whole.
  bool NeedsHelp(const Frame& frame) const {
    const std::optional<size_t> index = SlotOf(frame);
    if (!index || frame.activity->cost != Cost::kHeavy) return false;
    for (const Frame* call = &frame; call != nullptr; call = call->caller) {
      if (remembered_.contains(call)) return false;
    }
    return !IsLikelyTabulated(rewrite_.flow.slots()[*index], callbacks_[*index]);
  }

  void Search(const Node& node) {
    if (node.IsFunction() || rewrite_.edits.IsReplaced(node)) return;
    const std::optional<Candidate> candidate = CandidateAt(node);
    if (candidate && TryToMemoize(*candidate)) return;
    for (const Node* child : node.children) Search(*child);
  }

  bool Varies(const Variable& variable) {
    return interpreter_.environment().IsScratchGlobal(variable) ||
           std::ranges::any_of(interpreter_.FramesOf(*variable.owner), IsCallback);
  }

  std::optional<Candidate> CandidateAt(const Node& node) {
    const bool is_value = node.is(Kind::kCall) || node.is(Kind::kBinary) ||
                          node.is(Kind::kTemplate) ||
                          (node.is(Kind::kMember) && node.role != Role::kCallee && !IsTarget(node));
    if (!is_value || AnyNode(node, [](const Node& part) { return !IsStraight(part); })) return {};
    Candidate candidate = {.expression = &node, .scope = &interpreter_.script().program()};
    if (!FindHoles(node, candidate) || candidate.holes.empty() || candidate.holes[0] == &node) {
      return std::nullopt;
    }
    if (candidate.scope->IsFunction()) candidate.scope = &candidate.scope->Get(Role::kBody);
    const bool can_declare =
        candidate.scope->is(Kind::kBlock) || candidate.scope->is(Kind::kProgram);
    // Until main() returns, what it reads may still change.
    const bool is_settled = !candidate.uses_variables || std::ranges::all_of(frames_, IsCallback);
    if (!can_declare || !is_settled || !candidate.scope->Contains(node)) return std::nullopt;
    return candidate;
  }

  bool FindHoles(const Node& node, Candidate& candidate) {
    const Node* root = &node;
    while (root->is(Kind::kMember)) root = &root->Operand();
    const bool is_method = node.is(Kind::kMember) && node.role == Role::kCallee;
    if (root->is(Kind::kIdentifier) && !is_method && Varies(*root->variable)) {
      candidate.holes.push_back(&node);
      return IsPlainRead(node) && node.text == candidate.holes.front()->text;
    }
    if (node.is(Kind::kIdentifier)) {
      const Variable& variable = *node.variable;
      if (candidate.scope->Contains(*variable.scope)) candidate.scope = variable.scope;
      candidate.uses_variables |= !variable.writes.empty() || variable.name == "params";
    }
    return std::ranges::all_of(node.children,
                               [&](const Node* child) { return FindHoles(*child, candidate); });
  }

  bool TryToMemoize(const Candidate& candidate) {
    const Node& hole = *candidate.holes.front();
    Values values;
    for (Frame* frame : frames_) {
      values.Add(interpreter_.Within(*frame, &hole, [&] { return interpreter_.Evaluate(hole); }));
    }
    if (values.empty() || values.MayBe(kUnknown)) return false;
    const bool is_date = values.types == 0 && std::ranges::all_of(values.objects, [](auto* object) {
                           return object->is(Class::kDate) && object->contents.empty();
                         });
    if (is_date) return TryAs(Operand::kDate, candidate);
    return (values.MayBe(kNumber) && TryAs(Operand::kTime, candidate)) ||
           (values.MayBe(kString) && !IsMember(hole, "distinct_id") &&
            TryAs(Operand::kText, candidate));
  }

  bool TryAs(Operand operand, const Candidate& candidate) {
    Heap& heap = interpreter_.heap();
    Tap& time = heap.MakeTap({.input = TapTree::Input::kTime});
    Values values = Values::Of(operand == Operand::kText ? kString : kNumber);
    if (operand == Operand::kDate) values = Values::Of(heap.Make(Class::kDate));
    if (operand != Operand::kText) {
      values.Add(operand == Operand::kDate ? time.As(Tap::View::kDate) : time);
    }
    interpreter_.Substitute(candidate.holes, values);
    results_ = {};
    const bool fits = std::ranges::all_of(
        frames_, [&](const Frame* frame) { return IsWorthKeeping(*candidate.expression, *frame); });
    interpreter_.Substitute({}, {});
    const int64_t grain = time.ToUsage().grain;
    if (!fits || (operand != Operand::kText && !IsCoarse(grain))) return false;
    Memoize(operand, grain, candidate);
    return true;
  }

  bool IsWorthKeeping(const Node& expression, const Frame& like) {
    Frame& frame = interpreter_.BeginInside(like);
    const Values result =
        Settle(interpreter_, frame, expression, [&] { return interpreter_.Evaluate(expression); });
    Heap::Test(result);
    results_.Add(result);
    return frame.activity->pure() && !frame.activity->shares_scratch &&
           frame.activity->cost == Cost::kHeavy && !result.empty() && !result.MayBeObject();
  }

  void Memoize(Operand operand, int64_t grain, const Candidate& candidate) {
    Edits holes;
    for (const Node* hole : candidate.holes) {
      holes.Replace(*hole, [operand](Printer&) {
        return operand == Operand::kDate ? "new $quern_Date($quern_x)" : "$quern_x";
      });
    }
    Edits& edits = rewrite_.edits;
    if (operand == Operand::kDate && !std::exchange(has_date_, true)) {
      edits.Prepend(interpreter_.script().program(), "const $quern_Date = Date;");
    }
    const std::string name = edits.NewName();
    const std::string function =
        fmt::format("($quern_x) => ({})", Printer(holes).Print(*candidate.expression));
    edits.Prepend(
        *candidate.scope,
        fmt::format("const {} = $quern.{}{});", name,
                    operand == Operand::kText ? "byValue(" : fmt::format("byGrain({}, ", grain),
                    function));
    if (operand != Operand::kDate && candidate.scope->is(Kind::kProgram)) {
      rewrite_.parts[candidate.expression] = {
          candidate.holes[0],
          {function, operand == Operand::kTime ? grain : 0, results_.MayBe(kBoolean),
           results_.MayBe(kNumber), results_.MayBe(kString), results_.MayBe(kNullish)}};
    }
    edits.Replace(*candidate.expression,
                  [name, operand, hole = candidate.holes[0]](Printer& printer) {
                    return fmt::format("{}({}{})", name, printer.Print(*hole),
                                       operand == Operand::kDate ? ".getTime()" : "");
                  });

    std::vector<bool> counted(callbacks_.size());
    for (const Frame* frame : frames_) {
      for (const auto& [place, callee] : frame->callees) {
        if (candidate.expression->Contains(*place.first)) remembered_.insert(callee);
      }
      const std::optional<size_t> slot = SlotOf(*frame);
      if (slot && !counted[*slot]) ++callbacks_[*slot].tabulated_parts;
      if (slot) counted[*slot] = true;
    }
  }

  Rewrite& rewrite_;
  Interpreter& interpreter_;
  std::vector<CallbackFacts>& callbacks_;
  std::vector<Frame*> frames_;                   // Of the function that is being searched.
  std::unordered_set<const Frame*> remembered_;  // Calls whose results are already kept.
  Values results_;                               // Of the latest candidate.
  bool has_date_ = false;
};

}  // namespace

void MemoizeParts(Rewrite& rewrite, std::vector<CallbackFacts>& callbacks) {
  Memoizer(rewrite, callbacks).Run();
}

}  // namespace quern::optimize
