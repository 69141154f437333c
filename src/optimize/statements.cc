// The interpreter's statements, and the patterns that bind variables.
#include "optimize/interpreter.h"

namespace quern::optimize {

void Interpreter::ExecuteBlock(const Node& block) {
  // Meeting the functions first saves a pass.
  for (const bool functions : {true, false}) {
    for (const Node* statement : block.children) {
      if (statement->is(Kind::kFunctionDeclaration) == functions) Execute(*statement);
    }
  }
}

void Interpreter::Execute(const Node& statement) {
  const Visit visit(*this, *frame_, &statement);
  switch (statement.kind) {
    case Kind::kFunctionDeclaration: {
      const Node& name = statement.Get(Role::kName);
      const Values closure = MakeClosure(statement);
      Assign(name, closure);
      if (const Variable* copy = name.variable->hoisted)
        environment_.Write(*copy, *frame_, closure);
      return;
    }
    case Kind::kClassDeclaration:
      return Assign(statement.Get(Role::kName), EvaluateClass(statement));
    case Kind::kDeclarator: {
      const Node* value = statement.Find(Role::kValue);
      const Node& name = statement.Get(Role::kName);
      if (IsTarget(name))
        Assign(name, value != nullptr ? Evaluate(*value) : Values::Of(kUndefined));
      return;
    }
    case Kind::kForIn:
    case Kind::kForOf:
      return ExecuteLoopOver(statement);
    case Kind::kReturn:
      return heap_.Grow(frame_->result, statement.children.empty() ? Values::Of(kUndefined)
                                                                   : Evaluate(statement.Operand()));
    case Kind::kThrow:
      return heap_.Escape(Evaluate(statement.Operand()));
    case Kind::kCatch:
      if (const Node* error = statement.Find(Role::kParameters)) {
        const bool is_read = !error->is(Kind::kIdentifier) || !error->variable->reads.empty();
        inspects_errors_ |= is_read && !heap_.activity().IsSetUp();
        Assign(*error, Values::Of(kUnknown));
      }
      return Execute(statement.Get(Role::kBody));
    case Kind::kLabeled:
      return Execute(statement.Get(Role::kBody));
    case Kind::kExpressionStatement:
      Evaluate(statement.Operand());
      return;
    case Kind::kFor:
    case Kind::kWhile:
      heap_.activity().Spend(Cost::kModerate);
      return ExecuteBlock(statement);
    default:
      break;
  }
  // What is left holds only statements and conditions, or is a condition.
  if (statement.kind < Kind::kFunction) return ExecuteBlock(statement);
  Heap::Test(Evaluate(statement));
}

void Interpreter::ExecuteLoopOver(const Node& loop) {
  const Values source = Evaluate(loop.Get(Role::kRight));
  Values items = Values::Of(kString);
  if (loop.is(Kind::kForIn)) {
    heap_.activity().Spend(Cost::kModerate);
    heap_.Enumerate(source);
  } else {
    items = loop.suspends ? heap_.RunUnknown(source) : Iterate(source);
  }
  Assign(loop.Get(Role::kLeft), items);
  Execute(loop.Get(Role::kBody));
}

void Interpreter::Assign(const Node& target, const Values& values) {
  const Visit visit(*this, *frame_, &target);
  switch (target.kind) {
    case Kind::kIdentifier:
      if (target.variable->binding == Variable::Binding::kArguments) heap_.Escape(values);
      return environment_.Write(*target.variable, *frame_, values);
    case Kind::kMember: {
      const Values into = Evaluate(target.Get(Role::kObject));
      return Set(into, EvaluateKey(target.Get(Role::kKey)), values);
    }
    case Kind::kDefault: {
      Heap::Test(values);
      Values present = values;
      present.types &= ~kUndefined;
      present.open &= ~kUndefined;
      return Assign(target.Get(Role::kLeft), present | Evaluate(target.Get(Role::kRight)));
    }
    case Kind::kObjectPattern:
      return AssignObjectPattern(target, values);
    case Kind::kArrayPattern:
      return AssignArrayPattern(target, values);
    case Kind::kEmpty:
      return;
    default:
      throw GiveUp();
  }
}

void Interpreter::AssignObjectPattern(const Node& pattern, const Values& values) {
  Heap::Test(values);
  for (const Node* property : pattern.children) {
    if (property->is(Kind::kSpread)) {
      Object& rest = Allocate(Object::Class::kPlain);
      heap_.Fill(rest, heap_.Contents(values));
      Assign(property->Operand(), Values::Of(rest));
    } else {
      Assign(ValueOf(*property), Get(values, EvaluateKey(KeyOf(*property))));
    }
  }
}

void Interpreter::AssignArrayPattern(const Node& pattern, const Values& values) {
  // An array's items can be told apart, which those of other iterables cannot.
  const bool by_index = heap_.trusts_builtins() && !values.MayBe(kUnknown) &&
                        std::ranges::all_of(values.objects, [](const Object* object) {
                          return object->is(Object::Class::kArray) && !object->escaped;
                        });
  for (size_t index = 0; index < pattern.children.size(); ++index) {
    const Node& item = *pattern.children[index];
    if (item.is(Kind::kSpread)) {
      Assign(item.Operand(), ArrayOf(Iterate(values)));
    } else if (by_index) {
      Assign(item, Get(values, Key::Named(std::to_string(index))));
    } else {
      Assign(item, Iterate(values) | Values::Of(kUndefined));
    }
  }
  if (pattern.children.empty()) Iterate(values);
}

void Interpreter::BindParameters(const Arguments& arguments) {
  const std::vector<Node*>& parameters = frame_->function->Parameters();
  for (size_t index = 0; index < parameters.size(); ++index) {
    const Node& parameter = *parameters[index];
    const Visit visit(*this, *frame_, &parameter);
    if (parameter.is(Kind::kSpread)) {
      Assign(parameter.Operand(), ArrayOf(arguments.From(index)));
    } else {
      Assign(parameter, arguments.At(index));
    }
  }
  if (frame_->function->uses_arguments) heap_.Escape(arguments.From(0));
}

}  // namespace quern::optimize
