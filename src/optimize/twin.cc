// Decides whether a reducer can read columns in place of records.
#include <algorithm>

#include "optimize/rewrite.h"
#include "optimize/shapes.h"
#include "optimize/twin_printer.h"

namespace quern::optimize {
namespace {

using Class = Object::Class;

// The arrays, objects and dates within a record do not count, since a twin shares them with it.
bool MayBeChanged(const Object* record) {
  return (record->is(Class::kRecord) || record->is(Class::kProperties)) &&
         (record->changed_late || record->escaped ||
          std::ranges::any_of(record->contents.objects, MayBeChanged));
}

// Whether a reducer's items come, through filters at most, from a map whose fields are known.
bool TakesMappedFields(const Plan& plan, size_t slot, std::span<const CallbackFacts> callbacks) {
  bool mapped = false;
  for (const Step& step : plan.steps) {
    const auto is_it = [slot](const Reducer& reducer) {
      return reducer.kind == Reducer::Kind::kCustom && reducer.callback == slot;
    };
    if (std::ranges::any_of(step.reducers, is_it)) break;
    if (step.kind == Step::Kind::kFilter) continue;
    mapped = step.kind == Step::Kind::kMap && step.accessor.kind == Accessor::Kind::kCallback &&
             callbacks[step.accessor.callback].fields;
  }
  return mapped;
}

std::string FindObstacle(const Slot& slot, bool mapped) {
  const Node& reducer = *slot.function;
  const std::vector<Node*>& parameters = reducer.Parameters();
  if (!(slot.on_records || mapped) || !slot.activity().sees_stored) {
    return "its items are not stored records";
  }
  const auto changes = [mapped](const Object* item) {
    return mapped ? item->changed_late || item->escaped : MayBeChanged(item);
  };
  if (std::ranges::any_of(slot.elements.objects, changes)) {
    return "its records may be changed" +
           (slot.activity().pure() ? "" : ", and it " + slot.activity().impurity);
  }
  if (slot.activity().keeps_closure) return "a function that it makes may outlive the call";
  if (!IsSelfContained(reducer) || !Edits::CanAttach(reducer) || parameters.size() > 2 ||
      (parameters.size() == 2 && !parameters[1]->is(Kind::kIdentifier)) ||
      AnyNode(reducer.Get(Role::kParameters), [](const Node& node) {
        return node.is(Kind::kIdentifier) && !IsTarget(node) &&
               node.variable->owner == node.function;
      })) {
    return "it is not a plain function of a state and items";
  }
  return "";
}

}  // namespace

void AttachTwin(Rewrite& rewrite, size_t slot, std::span<CallbackFacts> callbacks) {
  CallbackFacts& facts = callbacks[slot];
  const bool mapped = TakesMappedFields(rewrite.flow.plan(), slot, callbacks);
  const Slot& use = rewrite.flow.slots()[slot];
  facts.obstacle = FindObstacle(use, mapped);
  if (!facts.obstacle.empty()) return;

  const bool is_join = rewrite.flow.plan().source.kind == Source::Kind::kJoin;
  const Items records = is_join ? Items::kJoinRows : Items::kRecords;
  const Shapes shapes(rewrite.interpreter, use, facts.input,
                      mapped ? Items::kMappedFields : records);
  if (shapes.obstacle() != nullptr) {
    facts.obstacle = "it needs the array of records for " + Mention(*shapes.obstacle());
    return;
  }
  const std::string factory = TwinPrinter(rewrite.edits, shapes, *use.function).PrintFactory();
  rewrite.edits.Attach(*use.function, slot, factory);
  facts.has_twin = true;
}

}  // namespace quern::optimize
