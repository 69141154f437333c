// Finds the shapes of a reducer's variables and parameters. Each starts as hopeful as can be, and
// is widened until nothing contradicts it.
#include <algorithm>

#include "optimize/dominance.h"
#include "optimize/shapes.h"

namespace quern::optimize {
namespace {

using Form = Shape::Form;
using Binding = Variable::Binding;

size_t PositionOf(const Node& item) {
  const std::vector<Node*>& list = item.parent->children;
  return std::ranges::find(list, &item) - list.begin();
}

// Whether a function, or its name, is called there, or by the list's method that it is given to.
bool IsCalled(const Node* use) {
  if (use->role == Role::kCallee) return use->parent->is(Kind::kCall);
  const auto call = use->parent->is(Kind::kList) ? AsListCall(*use->parent->parent) : std::nullopt;
  return call && call->visitor == use;
}

// Whether its parameters can be bound in its body instead.
bool HasSimpleParameters(const Node& function) {
  return !AnyNode(function.Get(Role::kParameters), [&function](const Node& node) {
    if (node.is(Kind::kDefault)) return node.parent->is(Kind::kList);
    // A default within a pattern may read a variable, and a name may be repeated.
    return node.is(Kind::kIdentifier) &&
           (!IsTarget(node) || std::ranges::count_if(node.variable->writes, [&](const Node* write) {
                                 return function.Get(Role::kParameters).Contains(*write) ||
                                        write->parent->is(Kind::kFunctionDeclaration);
                               }) > 1);
  });
}

}  // namespace

Shapes::Shapes(Interpreter& interpreter, const Slot& slot, const Usage& input, Items kind)
    : interpreter_(interpreter),
      slot_(slot),
      reducer_(*slot.function),
      input_(input),
      items_(kind),
      functions_({slot.function}) {
  FindScratch();
  supplied_[{&reducer_, 0}] = {Form::kOther};
  supplied_[{&reducer_, 1}] = {Form::kList};
  do {
    changed_ = false;
    // More may be found meanwhile.
    for (size_t done = 0; done < functions_.size();) Infer(*functions_[done++]);
  } while (changed_);
  if (reducer_.Parameters().size() < 2) return;
  const Node& items = *reducer_.Parameters()[1];
  if (Of(items).is(Form::kList)) {
    obstacle_ = nullptr;
  } else if (obstacle_ == nullptr) {
    obstacle_ = &items;
  }
}

// A scratch global is as good as a local if nothing that the reducer calls shares it.
void Shapes::FindScratch() {
  const auto runs_within = [this](const Node* use) {
    return !reducer_.Contains(*use) &&
           std::ranges::any_of(interpreter_.FramesOf(*use->function), [this](const Frame* frame) {
             return frame->activity == &slot_.activity() ||
                    frame->activity->phase == Activity::Phase::kEscaped;
           });
  };
  AnyNode(reducer_, [&](const Node& node) {
    const Variable* variable = node.variable;
    // In strict code, to store to an undeclared name throws.
    if (variable != nullptr && std::ranges::count(scratch_, variable) == 0 &&
        interpreter_.environment().IsScratchGlobal(*variable) &&
        std::ranges::none_of(variable->writes, runs_within) &&
        std::ranges::none_of(variable->writes,
                             [](auto* write) { return write->function->strict; })) {
      scratch_.push_back(variable);
    }
    return false;
  });
}

bool Shapes::IsInside(const Node& node) const {
  return std::ranges::any_of(functions_,
                             [&node](const Node* function) { return function->Contains(node); });
}

bool Shapes::IsLocal(const Variable& variable) const {
  return (!variable.owner->is(Kind::kProgram) && IsInside(*variable.owner)) ||
         std::ranges::count(scratch_, &variable) != 0;
}

void Shapes::Raise(Shape& shape, const Shape& added) {
  const Shape joined = Join(shape, added);
  changed_ = changed_ || joined != shape;
  shape = joined;
}

void Shapes::Infer(const Node& node) {
  if (node.is(Kind::kCall)) InferCall(node);
  for (const Node* child : node.children) Infer(*child);
  if (node.is(Kind::kIdentifier) && IsTarget(node) && IsLocal(*node.variable)) {
    Store(node);
  } else if (Of(node).is(Form::kList) && !KeepsHandles(node)) {
    Demote(node);
  }
}

Shape Shapes::Supplied(const Node& function, size_t parameter) const {
  const auto found = supplied_.find({&function, parameter});
  return found == supplied_.end() ? Shape() : found->second;
}

// What is stored in a variable or a pattern at this place.
Shape Shapes::Stored(const Node& target) const {
  const Node& user = *target.parent;
  if (user.role == Role::kParameters && user.is(Kind::kList)) {
    return SeesCallsOf(*user.parent) ? Supplied(*user.parent, PositionOf(target))
                                     : Shape{Form::kOther};
  }
  if (user.is(Kind::kDeclarator)) {
    const Node* value = user.Find(Role::kValue);
    return value == nullptr ? Shape{Form::kNullish} : Of(*value);
  }
  if (user.is(Kind::kAssignment) && user.token == "=" && target.is(Kind::kIdentifier)) {
    return Of(user.Get(Role::kRight));
  }
  if (user.is(Kind::kForOf) && !user.suspends) {
    const Shape list = Of(user.Get(Role::kRight));
    if (list.is(Form::kUnseen)) return {};
    if (list.is(Form::kList)) return {Form::kHandle};
  }
  const Node& property = user.is(Kind::kPair) ? user : target;
  if (property.parent->is(Kind::kObjectPattern)) {
    const Shape source = Stored(*property.parent);
    if (source.is(Form::kUnseen)) return {};
    if (source.is(Form::kHandle) && Splits(*property.parent, source.path)) {
      const auto path = StepAt(source.path, StaticName(KeyOf(property)).value_or(""));
      if (path) return {Form::kHandle, *path};
    }
  }
  return {Form::kOther};
}

void Shapes::Store(const Node& name) {
  const Shape stored = Stored(name);
  Shape& shape = variables_[name.variable];
  Raise(shape, stored);
  // A list is never checked for being unset.
  if (shape.is(Form::kList) && name.variable->binding != Binding::kParameter &&
      name.variable->binding != Binding::kLexical &&
      !std::ranges::all_of(name.variable->reads, [this](const Node* read) {
        return !IsInside(*read) || IsAssignedAt(*read);
      })) {
    Raise(shape, {Form::kOther});
  }
  // Its caller must then make records of the items, before the list has another name.
  if (stored.is(Form::kList) && !shape.is(Form::kList) && name.parent->is(Kind::kList)) {
    Raise(supplied_[{name.parent->parent, PositionOf(name)}], {Form::kOther});
  }
}

void Shapes::InferCall(const Node& call) {
  const std::optional<ListCall> list_call = AsListCall(call);
  const bool visits = list_call && list_call->visitor != nullptr;
  const Node* function = FunctionAt(visits ? *list_call->visitor : call.Get(Role::kCallee));
  if (function == nullptr || (visits && Of(*list_call->list).is(Form::kUnseen))) return;
  const std::vector<Node*>& arguments = call.Arguments();
  const bool spreads = std::ranges::count(arguments, Kind::kSpread, &Node::kind) != 0;
  const bool visits_handles = visits && AsHandleCall(call);
  std::vector<Shape> shapes(function->Parameters().size(), {Form::kNullish});
  for (size_t index = 0; index < shapes.size(); ++index) {
    if (visits || spreads) {
      shapes[index] = {visits_handles && list_call->GivesItemTo(index) ? Form::kHandle
                                                                       : Form::kOther};
    } else if (index < arguments.size()) {
      shapes[index] = Of(*arguments[index]);
    }
    const bool is_named = function->Parameters()[index]->is(Kind::kIdentifier);
    if (shapes[index].is(Form::kList) && !is_named) shapes[index] = {Form::kOther};
  }
  if (!IsInside(*function) || IsCopied(*function)) {
    // Other calls go to the original.
    if (std::ranges::none_of(shapes, &Shape::HasHandles)) return;
    if (!IsCopied(*function)) functions_.push_back(function);
  }
  for (size_t index = 0; index < shapes.size(); ++index) {
    Raise(supplied_[{function, index}], shapes[index]);
  }
}

void Shapes::Demote(const Node& list) {
  if (list.is(Kind::kIdentifier)) {
    Raise(variables_[list.variable], {Form::kOther});
    if (list.variable->owner == &reducer_ && list.variable->binding == Binding::kParameter) {
      obstacle_ = list.parent->is(Kind::kList) ? list.parent->parent : list.parent;
    }
  } else if (list.is(Kind::kAssignment)) {
    Demote(list.Get(Role::kLeft));
  } else if (const auto call = AsListCall(list);
             call && call->result == ListCall::Result::kSameList) {
    Demote(*call->list);
  }
}

bool Shapes::IsCopied(const Node& function) const {
  return &function != &reducer_ && std::ranges::count(functions_, &function) != 0;
}

// A copy stands just outside the reducer, so its names must mean the same there.
bool Shapes::CanCopy(const Node& function) const {
  if (function.Contains(reducer_) || function.function->strict != reducer_.function->strict) {
    return false;
  }
  return !AnyNode(function, [&](const Node& node) {
    return node.is(Kind::kIdentifier) && !function.Contains(*node.variable->scope) &&
           interpreter_.script().scopes().Find(node.text, reducer_) != node.variable;
  });
}

// The function that `expression` is or names, if its parameters may be given handles.
const Node* Shapes::FunctionAt(const Node& expression) const {
  const auto [place, added] = functions_at_.try_emplace(&expression);
  if (!added) return place->second;
  const Variable* variable = expression.variable;
  const Node* function = variable != nullptr ? variable->Definition() : &expression;
  if (function == nullptr || !function->IsFunction() || function == &reducer_ ||
      !IsSelfContained(*function) || !HasSimpleParameters(*function)) {
    return nullptr;
  }
  if (variable != nullptr && IsLocal(*variable)) {
    if (variable->hoisted != nullptr || !std::ranges::all_of(variable->reads, IsCalled))
      return nullptr;
  } else if (variable != nullptr) {
    const Values values = ValuesOf(expression);
    const auto is_other = [function](const Object* object) { return object->function != function; };
    if (values.types != 0 || std::ranges::any_of(values.objects, is_other) || !CanCopy(*function)) {
      return nullptr;
    }
  }
  return place->second = function;
}

// Whether InferCall finds every call of the function, or of its copy.
bool Shapes::SeesCallsOf(const Node& function) const {
  if (&function == &reducer_ || IsCopied(function)) return true;
  if (IsCalled(&function)) return FunctionAt(function) != nullptr;
  const Node& declaration = function.is(Kind::kFunctionDeclaration) ? function : *function.parent;
  const Node* name = declaration.Find(Role::kName);
  return name != nullptr && name->variable != nullptr && FunctionAt(*name) == &function;
}

const Node* Shapes::CopyCalledBy(const Node& identifier) const {
  const bool is_callee = identifier.role == Role::kCallee && identifier.parent->is(Kind::kCall);
  if (!is_callee && identifier.parent->role != Role::kArguments) return nullptr;
  const Node* function = FunctionAt(identifier);
  if (function == nullptr || !IsCopied(*function)) return nullptr;
  if (!is_callee) {
    const std::optional<ListCall> call = AsHandleCall(*identifier.parent->parent);
    return call && call->visitor == &identifier && call->first_item < function->Parameters().size()
               ? function
               : nullptr;
  }
  const bool passes_handles = std::ranges::any_of(
      identifier.parent->Arguments(),
      [this](auto* argument) { return Of(*argument).HasHandles() && KeepsHandles(*argument); });
  return passes_handles ? function : nullptr;
}

}  // namespace quern::optimize
