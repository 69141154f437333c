// Decides whether a reducer can read columns in place of records.
#include <algorithm>

#include "optimize/rewrite.h"
#include "optimize/shapes.h"
#include "optimize/twin_printer.h"

namespace quern::optimize {
namespace {

using Class = Object::Class;

struct Changes {
  bool to_records = false;
  bool to_values = false;  // The arrays, objects and dates within records.
};

void FindChanges(const Values& records, Changes& changes) {
  for (const Object* object : records.objects) {
    const bool is_value = !object->is(Class::kRecord) && !object->is(Class::kProperties);
    const bool changed = object->changed_late || object->escaped;
    (is_value ? changes.to_values : changes.to_records) |= changed;
    if (!is_value && !changed) FindChanges(object->contents, changes);
  }
}

std::string FindObstacle(const Slot& slot, const Changes& changes) {
  const Node& reducer = *slot.function;
  const std::vector<Node*>& parameters = reducer.Parameters();
  if (!slot.on_records || !slot.activity().sees_stored) return "its items are not stored records";
  if (changes.to_records) {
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

void AttachTwin(Rewrite& rewrite, size_t slot, CallbackFacts& facts) {
  const Slot& use = rewrite.flow.slots()[slot];
  Changes changes;
  FindChanges(use.elements, changes);
  facts.obstacle = FindObstacle(use, changes);
  if (!facts.obstacle.empty()) return;

  const bool is_join = rewrite.flow.plan().source.kind == Source::Kind::kJoin;
  const Shapes shapes(rewrite.interpreter, use, facts.input, is_join);
  if (shapes.obstacle() != nullptr) {
    facts.obstacle = "it needs the array of records for " + Mention(*shapes.obstacle());
    return;
  }
  TwinPrinter printer(rewrite.edits, shapes, *use.function);
  const std::string factory = printer.PrintFactory();
  if (changes.to_values && printer.makes_records()) {
    facts.obstacle = "it keeps records whose values may be changed";
    return;
  }
  rewrite.edits.Attach(*use.function, slot, factory);
  facts.has_twin = true;
}

}  // namespace quern::optimize
