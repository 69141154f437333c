// Replaces a Date that is only asked for its parts by its time.
#include <fmt/format.h>

#include <algorithm>

#include "optimize/dominance.h"
#include "optimize/library.h"
#include "optimize/rewrite.h"

namespace quern::optimize {
namespace {

// The function of `$quern` that stands for what is done with `date`, or "" if the time itself does.
std::optional<std::string> UseOf(const Node& date) {
  const Node& user = *date.parent;
  if (user.is(Kind::kBinary) && IsAmong(user.token, "- * / < <= > >=")) return "";
  if (user.is(Kind::kUnary) && user.token == "+") return "";
  if (!user.is(Kind::kMember) || date.role != Role::kObject || user.role != Role::kCallee ||
      !user.parent->is(Kind::kCall) || !user.parent->Arguments().empty()) {
    return std::nullopt;
  }
  std::string name = StaticName(user.Get(Role::kKey)).value_or("");
  if (name.starts_with("getUTC") && name != "getUTCTime") name.erase(3, 3);
  const bool known =
      IsAmong(name, "toISOString getTime getFullYear getMonth getDate getDay getHours getMinutes");
  return known ? std::optional(name) : std::nullopt;
}

class DateRewriter {
 public:
  DateRewriter(Rewrite& rewrite, const Slot& slot) : rewrite_(rewrite), slot_(slot) {}

  void Visit(const Node& node) {
    if (!node.is(Kind::kNew) || node.Arguments().size() != 1 || IsRewritten(&node)) return;
    const Node& type = node.Get(Role::kCallee);
    const Node& value = *node.Arguments()[0];
    if (type.text != "Date" || type.variable->binding != Variable::Binding::kUndeclared ||
        !type.variable->writes.empty() || value.is(Kind::kSpread) || !IsData(value)) {
      return;
    }
    const std::vector<const Node*> uses = UsesOf(node);
    if (!std::ranges::all_of(uses,
                             [this](auto* use) { return UseOf(*use) && !IsRewritten(use); })) {
      return;
    }
    rewrite_.edits.Replace(node, [&value](Printer& printer) {
      return fmt::format("$quern.time(({}))", printer.Print(value));
    });
    for (const Node* use : uses) {
      const std::string name = UseOf(*use).value();
      if (name.empty()) continue;
      rewrite_.edits.Replace(*use->parent->parent, [use, name](Printer& printer) {
        return fmt::format("$quern.{}({})", name, printer.Print(*use));
      });
    }
  }

 private:
  bool IsRewritten(const Node* node) const {
    return node != nullptr && (rewrite_.edits.IsReplaced(*node) || IsRewritten(node->parent));
  }

  // Whether it is a Date whenever `instanceof` says so.
  bool IsData(const Node& value) const {
    return std::ranges::all_of(rewrite_.interpreter.FramesOf(*value.function),
                               [this](const Frame* frame) {
                                 return frame->activity->phase == Activity::Phase::kCallback;
                               }) &&
           !ValuesIn(rewrite_.interpreter, slot_, value).MayBe(kUnknown);
  }

  // The reads of the variable that only ever holds `made`, or else `made` itself.
  std::vector<const Node*> UsesOf(const Node& made) const {
    const Node& user = *made.parent;
    const bool stored =
        user.is(Kind::kDeclarator) || (user.token == "=" && made.role == Role::kRight &&
                                       user.parent->is(Kind::kExpressionStatement));
    const Variable* variable = stored ? user.Operand().variable : nullptr;
    const bool is_private =
        variable != nullptr && variable->writes.size() == 1 && variable->hoisted == nullptr &&
        (!variable->IsGlobal() || rewrite_.interpreter.environment().IsScratchGlobal(*variable)) &&
        std::ranges::all_of(variable->reads, [](const Node* read) { return IsAssignedAt(*read); });
    return is_private ? variable->reads : std::vector{&made};
  }

  Rewrite& rewrite_;
  const Slot& slot_;
};

}  // namespace

void ReplaceDates(Rewrite& rewrite, size_t slot, const CallbackFacts& facts) {
  const Slot& use = rewrite.flow.slots()[slot];
  if (!facts.costly || IsLikelyTabulated(use, facts)) return;
  const std::vector<const Node*> functions = rewrite.interpreter.functions_called();
  for (const Node* function : functions) {
    if (std::ranges::count(rewrite.interpreter.FramesOf(*function), &use.activity(),
                           &Frame::activity) == 0) {
      continue;
    }
    AnyNode(*function, [&](const Node& node) {
      if (node.function == function) DateRewriter(rewrite, use).Visit(node);
      return false;
    });
  }
}

}  // namespace quern::optimize
