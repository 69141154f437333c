// Sends the splitting of a line into words to the runtime, which reuses the strings of earlier
// ones.
#include <fmt/format.h>

#include <algorithm>

#include "optimize/rewrite.h"

namespace quern::optimize {
namespace {

bool SplitsAtOneCharacter(const Node& node) {
  if (!node.is(Kind::kCall) || !IsMember(node.Get(Role::kCallee), "split")) return false;
  if (node.Arguments().size() != 1 || !node.Arguments()[0]->is(Kind::kString)) return false;
  return StaticName(*node.Arguments()[0]).value_or("").size() == 1 && !MayShortCircuit(node) &&
         !node.Get(Role::kCallee).Get(Role::kObject).is(Kind::kMeta);
}

}  // namespace

void ReplaceSplits(Rewrite& rewrite) {
  for (const Step& step : rewrite.flow.plan().steps) {
    if (step.kind != Step::Kind::kFlatMap && step.kind != Step::Kind::kMapReduce) continue;
    const Node* mapper = rewrite.flow.slots()[step.accessor.callback].function;
    if (mapper == nullptr) continue;
    AnyNode(*mapper, [&](const Node& node) {
      if (!SplitsAtOneCharacter(node) || rewrite.edits.IsReplaced(node)) return false;
      rewrite.edits.Replace(node, [&node](Printer& printer) {
        return fmt::format("$quern.split(({}), {})",
                           printer.Print(node.Get(Role::kCallee).Get(Role::kObject)),
                           node.Arguments()[0]->text);
      });
      return false;
    });
  }
}

}  // namespace quern::optimize
