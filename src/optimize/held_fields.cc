#include "optimize/held_fields.h"

#include <algorithm>

#include "optimize/loops.h"

namespace quern::optimize {
namespace {

bool IsField(const Node& read) {
  const Node& user = *read.parent;
  return user.is(Kind::kMember) && read.role == Role::kObject && user.role != Role::kCallee &&
         user.Get(Role::kKey).is(Kind::kName) && user.parent->token != "delete";
}

// Whether the objects in a variable are made for it, and go nowhere until the reducer returns them.
bool IsSoleOwner(const Variable& variable, const Node& reducer) {
  const bool keeps = std::ranges::all_of(variable.reads, [&](const Node* read) {
    const Node& user = *read->parent;
    const bool defaulted = user.is(Kind::kBinary) && read->role == Role::kLeft &&
                           user.parent->is(Kind::kAssignment) &&
                           user.parent->Operand().variable == &variable;
    return IsField(*read) || defaulted || user.token == "!" ||
           (user.is(Kind::kReturn) && user.function == &reducer);
  });
  const bool makes = std::ranges::all_of(variable.writes, [&](const Node* write) {
    if (write->parent->role == Role::kParameters) return true;
    const Node& statement = *write->parent->parent;
    return statement.is(Kind::kExpressionStatement) || statement.is(Kind::kDeclaration);
  });
  // The state that a call starts with is what an earlier one returned.
  const bool returns_other = AnyNode(reducer, [&](const Node& node) {
    return node.is(Kind::kReturn) && node.function == &reducer &&
           (node.children.empty() || node.Operand().variable != &variable);
  });
  return keeps && makes && !(variable.binding == Variable::Binding::kParameter && returns_other);
}

// Whether each literal that is stored in the variable has the field, and only plain ones.
bool IsAlwaysPresent(const Variable& variable, const std::string& name) {
  return std::ranges::all_of(variable.writes, [&name](const Node* write) {
    const Node* literal = LiteralStoredBy(*write);
    if (literal == nullptr) return true;
    const auto is_plain = [](const Node* property) {
      return property->is(Kind::kPair) &&
             StaticName(KeyOf(*property)).value_or("__proto__") != "__proto__";
    };
    const auto is_it = [&name](const Node* property) {
      return StaticName(KeyOf(*property)) == name;
    };
    return std::ranges::all_of(literal->children, is_plain) &&
           std::ranges::any_of(literal->children, is_it);
  });
}

}  // namespace

std::vector<HeldField> FindHeldFields(const Shapes& shapes, const Node& reducer, const Node& loop,
                                      const std::function<bool(const Node&)>& in_place) {
  // The fields are stored when the loop ends, which these would pass by.
  const bool may_jump = AnyNode(reducer, [&](const Node& node) {
    return node.is(Kind::kTry) || node.is(Kind::kLabeled) ||
           (node.is(Kind::kReturn) && node.function == &reducer && loop.Contains(node));
  });
  std::vector<HeldField> fields;
  if (may_jump) return fields;
  const auto can_hold = [&](const Node& read) {
    const Variable& variable = *read.variable;
    const auto runs_here = [&](const Node* use) {
      const Node* function = use->function;
      while (function != &reducer && in_place(*function)) function = function->function;
      return function == &reducer;
    };
    const auto is_in_loop = [&loop](const Node* write) { return loop.Contains(*write); };
    const auto is_plain = [](const Object* object) { return object->is(Object::Class::kPlain); };
    const auto is_deleted = [](const Node* use) { return use->parent->parent->token == "delete"; };
    return variable.owner == &reducer && HoldsLiteralAt(read) && IsSoleOwner(variable, reducer) &&
           std::ranges::all_of(variable.reads, runs_here) &&
           std::ranges::none_of(variable.reads, is_deleted) &&
           std::ranges::none_of(variable.writes, is_in_loop) &&
           std::ranges::all_of(shapes.ValuesOf(read).objects, is_plain);
  };
  AnyNode(loop, [&](const Node& node) {
    if (!node.is(Kind::kIdentifier) || !IsField(node)) return false;
    const std::string name(node.parent->Get(Role::kKey).text);
    auto field = std::ranges::find_if(fields, [&](const HeldField& known) {
      return known.owner == node.variable && known.name == name;
    });
    if (field == fields.end()) {
      if (!can_hold(node) || !IsAlwaysPresent(*node.variable, name)) return false;
      field = fields.insert(field, {node.variable, name});
    }
    field->uses.push_back(node.parent);
    field->changed = field->changed || IsTarget(*node.parent);
    return false;
  });
  return fields;
}

}  // namespace quern::optimize
