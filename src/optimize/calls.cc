// The interpreter's closures and calls.
#include "optimize/interpreter.h"
#include "optimize/library.h"

namespace quern::optimize {
namespace {

using Class = Object::Class;

// Whether a method of `object` is one of its members, and not the library's.
bool HoldsOwnMethods(const Object& object) {
  return object.type <= Class::kProperties || object.is(Class::kGlobal) || object.IsCallable();
}

}  // namespace

Values Interpreter::MakeClosure(const Node& function) {
  Object& closure = Allocate(Class::kClosure);
  closure.function = &function;
  closure.outer = frame_;
  if (heap_.activity().phase != Activity::Phase::kCallback) {
    heap_.Grow(closures_of_[&function], Values::Of(closure));
  }
  // Its body runs at times that the analysis cannot follow.
  if (function.suspends) heap_.Escape(Values::Of(closure));
  return Values::Of(closure);
}

Arguments Interpreter::EvaluateArguments(const Node& call) {
  Arguments arguments;
  bool spreading = false;
  for (const Node* argument : call.Arguments()) {
    spreading = spreading || argument->is(Kind::kSpread);
    if (!spreading) {
      arguments.fixed.push_back(Evaluate(*argument));
    } else if (argument->is(Kind::kSpread)) {
      arguments.spread.Add(Iterate(Evaluate(argument->Operand())));
    } else {
      arguments.spread.Add(Evaluate(*argument));
    }
  }
  return arguments;
}

Values Interpreter::EvaluateCall(const Node& node) {
  // A tag gets the template's parts themselves.
  if (node.Get(Role::kArguments).text.starts_with('`')) throw GiveUp();
  const Node& callee = node.Get(Role::kCallee);
  if (!callee.is(Kind::kMember) || node.is(Kind::kNew)) {
    const Values functions = Evaluate(callee);
    return Call(functions, {NoReceiver(), EvaluateArguments(node), node.is(Kind::kNew)});
  }
  const Values self = Evaluate(callee.Get(Role::kObject));
  const Key key = EvaluateKey(callee.Get(Role::kKey));
  const Invocation call = {.self = self, .arguments = EvaluateArguments(node)};
  Values result;
  for (const std::string& name : key.names) result.Add(CallMethod(name, call));
  if (key.computed()) result.Add(Call(Get(self, key), call));
  const bool may_be_native = self.MayBe(kString | kNumber | kBoolean) ||
                             !std::ranges::all_of(self.objects, [](const Object* object) {
                               return HoldsOwnMethods(*object);
                             });
  if (key.any_name && may_be_native) result.Add(CallUnknown(call));
  return result;
}

Values Interpreter::CallMethod(const std::string& name, const Invocation& call) {
  if (IsIndexLike(name)) return Call(Get(call.self, Key::Named(name)), call);
  Values result;
  if (call.self.MayBe(kUnknown)) result = CallUnknown(call);
  if (name == "hasOwnProperty") return result | library_->CallHasOwnProperty(call);

  const bool redirects = heap_.trusts_builtins() && (name == "call" || name == "apply");
  Values holders = {.taps = call.self.taps};
  Values functions;
  Invocation native = call;
  native.self.objects.clear();
  for (Object* object : call.self.objects) {
    if (redirects && object->IsCallable() && !object->fields.contains(name)) {
      functions.Add(*object);
    } else if (HoldsOwnMethods(*object)) {
      holders.Add(*object);
    } else {
      native.self.Add(*object);
      if (object->escaped) result.Add(CallUnknown(call));
      result.Add(Call(object->Own(name), call));
    }
  }
  if (!holders.empty()) result.Add(Call(Get(holders, Key::Named(name)), call));
  if (!functions.empty()) {
    const Arguments rest = name == "call"
                               ? call.arguments.WithoutFirst()
                               : Arguments{.spread = heap_.Contents(call.arguments.At(1))};
    result.Add(Call(functions, {.self = call.arguments.At(0), .arguments = rest}));
  }
  if (native.self.IsOnly(kNullish | kUnknown)) {
    Heap::Test(call.self);
    return result;
  }
  return result | library_->CallMethod(name, native);
}

Values Interpreter::Call(const Values& callee, const Invocation& call) {
  Heap::Test(callee);
  Values result;
  if (callee.MayBe(kUnknown)) result = CallUnknown(call);
  for (Object* function : callee.objects) {
    if (function->is(Class::kBuiltin)) {
      result.Add(library_->CallFunction(function->name, call));
    } else if (function->is(Class::kClosure) && !call.constructs && !function->function->suspends) {
      result.Add(CallClosure(*function, call));
    } else if (call.constructs && HasKnownPrototype(*function)) {
      result.Add(Construct(*function, call.arguments));
    } else if (function->IsCallable() || function->is(Class::kMethod)) {
      heap_.Escape(Values::Of(*function));
      result.Add(CallUnknown(call));
    }
  }
  return result;
}

bool Interpreter::HasKnownPrototype(const Object& object) const {
  return program_ != nullptr && object.is(Class::kClosure) && !object.escaped &&
         !object.function->is(Kind::kArrow) && !object.function->is(Kind::kMethod);
}

Values Interpreter::PrototypesOf(Object& closure) {
  if (closure.prototype == nullptr) {
    closure.prototype = &heap_.Make(Class::kPlain);
    closure.prototype->maker = closure.maker;
    heap_.Define(*closure.prototype, "constructor", Values::Of(closure));
    heap_.Define(closure, "prototype", Values::Of(*closure.prototype));
  }
  heap_.Read(closure);
  return closure.Own("prototype") | closure.unnamed;
}

// Since order is ignored, an instance can hold its prototype's members as its own.
Values Interpreter::Construct(Object& closure, const Arguments& arguments) {
  const Values prototypes = PrototypesOf(closure);
  Object& instance = Allocate(Class::kPlain);
  library_->CopyMembers(prototypes, instance);
  const auto is_opaque = [](const Object* object) {
    return object->escaped || !object->is(Class::kPlain);
  };
  if (instance.escaped || prototypes.MayBe(kUnknown) ||
      std::ranges::any_of(prototypes.objects, is_opaque)) {
    heap_.Escape(prototypes | Values::Of(instance));
  }
  if (closure.changed_late || std::ranges::any_of(prototypes.objects, &Object::changed_late)) {
    heap_.Raise(instance.changed_late);
  }
  Values result = CallClosure(closure, {.self = Values::Of(instance), .arguments = arguments});
  result.types = result.open = result.types & kUnknown;
  result.constants.clear();
  return result | Values::Of(instance);
}

Values Interpreter::CallUnknown(const Invocation& call) {
  // Code that could make use of the global object as `this` has other ways to get it.
  Values given = call.self;
  std::erase(given.objects, &environment_.global());
  return heap_.RunUnknown(given | call.arguments.From(0));
}

Values Interpreter::CallClosure(Object& closure, const Invocation& call) {
  const Node& function = *closure.function;
  Frame* running = frame_;
  while (running != nullptr && running->closure != &closure) running = running->caller;
  Frame*& callee = frame_->callees[{heap_.place().node, &closure}];
  if (callee == nullptr) callee = running;
  if (callee == nullptr) {
    callee = &NewFrame(&function, closure.outer, frame_->activity);
    callee->caller = frame_;
    callee->closure = &closure;
    if (frames_of_[&function].empty()) functions_called_.push_back(&function);
    frames_of_[&function].push_back(callee);
  }

  const Visit visit(*this, *callee, &function);
  if (function.uses_this) heap_.Grow(callee->self, call.self);
  if (const Node* name = function.is(Kind::kFunction) ? function.Find(Role::kName) : nullptr) {
    Assign(*name, Values::Of(closure));
  }
  BindParameters(call.arguments);
  const Node* body = function.Find(Role::kBody);
  if (running != nullptr || body == nullptr) return callee->result;
  if (body->is(Kind::kBlock)) {
    ExecuteBlock(*body);
    if (!EndsInReturn(*body)) heap_.Grow(callee->result, Values::Of(kUndefined));
  } else {
    heap_.Grow(callee->result, Evaluate(*body));
  }
  return callee->result;
}

}  // namespace quern::optimize
