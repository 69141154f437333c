// A guard is the start of a filter, as far as it compares columns that have few values.
#include <fmt/format.h>

#include <algorithm>

#include "optimize/library.h"
#include "optimize/opening.h"
#include "optimize/rewrite.h"

namespace quern::optimize {
namespace {

// A member that is ordered or added is a quantity, which is likely to take many values.
bool UsesQuantity(const Node& node) {
  return node.is(Kind::kMember) && !IsMember(node, "length") && node.parent->is(Kind::kBinary) &&
         IsAmong(node.parent->token, "< <= > >= - * %") && !IsMember(node, "time");
}

// Whether `clause` means the same in a function that has only the clauses up to it.
bool StandsAlone(const Node& clause, const Node& filter) {
  return !AnyNode(clause, [&](const Node& node) {
    if (node.is(Kind::kThis) || node.is(Kind::kMeta) || node.is(Kind::kAssignment)) return true;
    if (!node.is(Kind::kIdentifier) || node.variable->owner != &filter) return false;
    const std::vector<const Node*>& writes = node.variable->writes;
    return node.variable->binding == Variable::Binding::kOwnName || writes.size() != 1 ||
           writes.front()->end() > clause.end();
  });
}

// The facts of each prefix of `clauses` that is fit for a table.
std::vector<ElementFacts> Probe(Rewrite& rewrite, const Frame& call,
                                const std::vector<Clause>& clauses) {
  Interpreter& interpreter = rewrite.interpreter;
  Values records = rewrite.flow.NewRecords();
  Tap& tap = rewrite.flow.NewTap(nullptr, true);
  records.Add(tap);
  Frame& frame = interpreter.BeginInside(call);
  std::vector<ElementFacts> prefixes;
  for (const Clause& clause : clauses) {
    if (!StandsAlone(*clause.node, *call.function) || AnyNode(*clause.node, UsesQuantity)) break;
    Settle(interpreter, frame, *clause.node, [&] {
      interpreter.BindParameters({{records}});
      Run(interpreter, clause);
      return Values();
    });
    const Usage usage = tap.ToUsage();
    if (!frame.activity->pure() || !HasFewValues(usage)) break;
    prefixes.push_back({usage, true, true, frame.activity->cost != Cost::kSlight});
  }
  return prefixes;
}

std::string PrintGuard(Printer printer, const Node& filter, std::span<const Clause> clauses) {
  std::string body;
  for (const auto& [form, node] : clauses) {
    const std::string text = printer.Print(*node);
    body += form == Clause::Form::kDeclaration
                ? text + ";"
                : fmt::format("if ({}({})) return false;",
                              form == Clause::Form::kMustHold ? "!" : "", text);
  }
  return fmt::format("({}) => {{ {} return true; }}", printer.Print(*filter.Parameters()[0]), body);
}

}  // namespace

void AttachGuard(Rewrite& rewrite, size_t slot, CallbackFacts& facts) {
  const Slot& use = rewrite.flow.slots()[slot];
  const Node& filter = *use.function;
  if (filter.Parameters().size() != 1 || filter.uses_arguments || !Edits::CanAttach(filter) ||
      !StandsAlone(filter.Get(Role::kParameters), filter) || use.start->callees.empty()) {
    return;
  }
  const Opening opening = OpeningOf(filter.Get(Role::kBody));
  std::vector<std::vector<ElementFacts>> closures;
  size_t count = opening.clauses.size();
  for (const auto& [site, call] : use.start->callees) {
    closures.push_back(Probe(rewrite, *call, opening.clauses));
    count = std::min(count, closures.back().size());
  }
  const auto is_test = [&](size_t index) {
    return opening.clauses[index].form != Clause::Form::kDeclaration;
  };
  if (opening.is_all && count == opening.clauses.size()) {
    // The filter may fit a table itself. In case it does not, its first columns are the best bet.
    size_t first = 0;
    while (!is_test(first)) ++first;
    const auto columns = [&](size_t index) { return closures.front()[index].input.ToString(); };
    while (count > first && columns(count - 1) != columns(first)) --count;
    if (count == opening.clauses.size()) return;
  }
  while (count > 0 && !is_test(count - 1)) --count;
  if (count == 0) return;

  ElementFacts guard = closures.front()[count - 1];
  for (const std::vector<ElementFacts>& prefixes : closures) {
    guard.input.Add(prefixes[count - 1].input);
  }
  facts.guard = guard;
  rewrite.edits.Attach(filter, slot,
                       PrintGuard(Printer(rewrite.edits), filter, {opening.clauses.data(), count}));
}

}  // namespace quern::optimize
