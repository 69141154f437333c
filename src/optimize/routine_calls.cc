// The calls that a routine can make: helpers, which are written out, and some built-ins.
#include <algorithm>

#include "optimize/dominance.h"
#include "optimize/library.h"
#include "optimize/routine_reader.h"

namespace quern::optimize {
namespace {

using Op = Routine::Op::Kind;

// Such as "Math.floor" or "Number", or empty if the script has a variable of that name.
std::string BuiltinName(const Node& callee) {
  const Node& root = callee.is(Kind::kMember) ? callee.Operand() : callee;
  const bool intact = root.is(Kind::kIdentifier) && root.variable->writes.empty() &&
                      root.variable->binding == Variable::Binding::kUndeclared;
  if (!intact) return "";
  if (&root == &callee) return std::string(root.text);
  return std::string(root.text) + "." + StaticName(callee.Get(Role::kKey)).value_or("");
}

std::string MethodName(const Node& call) {
  const Node& callee = call.Get(Role::kCallee);
  return callee.is(Kind::kMember) ? StaticName(callee.Get(Role::kKey)).value_or("") : "";
}

}  // namespace

RoutineReader::Id RoutineReader::ReadCall(const Node& call) {
  const Node& callee = call.Get(Role::kCallee);
  if (call.optional || callee.optional) throw Unfit{&call};
  if (const auto list_call = AsListCall(call); list_call && IsItems(*list_call->list)) {
    return ReadListCall(call, *list_call);
  }
  if (const std::optional<Id> builtin = ReadBuiltin(call)) return *builtin;
  // All the arguments are evaluated before any parameter is set.
  const Id steps = Sequence();
  std::vector<Argument> arguments;
  for (const Node* argument : call.Arguments()) {
    if (Place* object = ObjectAt(*argument)) {
      arguments.emplace_back([this, object](const Node& parameter) {
        if (!parameter.is(Kind::kIdentifier)) throw Unfit{&parameter};
        variables_[parameter.variable] = object;
        return Sequence();
      });
    } else {
      const uint32_t held = NewVariable().index;
      Append(steps, Set(held, ReadExpression(*argument)));
      arguments.push_back(Passing(Get(held)));
    }
  }
  Append(steps, Inline(callee, arguments));
  return steps;
}

std::optional<RoutineReader::Id> RoutineReader::ReadBuiltin(const Node& call) {
  static const std::map<std::string_view, Op> kOfOne = {
      {"Number", Op::kToNumber}, {"Math.abs", Op::kAbs},     {"Math.floor", Op::kFloor},
      {"Math.ceil", Op::kCeil},  {"Math.trunc", Op::kTrunc}, {"Math.round", Op::kRound},
      {"Math.sqrt", Op::kSqrt}};
  const Node& callee = call.Get(Role::kCallee);
  const std::string name = BuiltinName(callee);
  const std::vector<Node*>& arguments = call.Arguments();
  if (const auto found = kOfOne.find(name); found != kOfOne.end() && arguments.size() == 1) {
    return Add(found->second, {ReadExpression(*arguments[0])});
  }
  if (IsAmong(name, "Math.min Math.max") && arguments.size() > 1) {
    Id result = ReadExpression(*arguments[0]);
    for (const Node* next : std::span(arguments).subspan(1)) {
      result = Add(name == "Math.min" ? Op::kMin : Op::kMax, {result, ReadExpression(*next)});
    }
    return result;
  }
  // Either subject.method(value) or _.method(subject, value).
  const bool apart = name.starts_with("_.") || name == "Object.hasOwn";
  const std::string method = MethodName(call);
  if (method.empty() || arguments.size() != (apart ? 2 : 1)) return std::nullopt;
  const Node& subject = apart ? *arguments[0] : callee.Operand();
  Place* const object = ObjectAt(subject);
  if (object != nullptr && IsAmong(method, apart ? "hasOwn" : "hasOwnProperty")) {
    const uint32_t map = MapOf(*object, call);
    return Add(Op::kHas, {ReadExpression(*arguments.back())}, map);
  }
  if (!IsAmong(method, apart ? "contains includes" : "includes indexOf")) return std::nullopt;
  const Id position =
      Add(Op::kIndexOf, {ReadExpression(subject), ReadExpression(*arguments.back())});
  return method == "indexOf" ? position
                             : Add(Op::kGreaterOrEqual, {position, Constant(Value::Number(0))});
}

std::optional<RoutineReader::Id> RoutineReader::ReadLength(const Node& list) {
  if (IsItems(list)) return Add(Op::kCount);
  if (!list.is(Kind::kCall) || list.optional) return std::nullopt;
  if (IsAmong(BuiltinName(list.Get(Role::kCallee)), "Object.keys _.keys") &&
      list.Arguments().size() == 1) {
    Place* object = ObjectAt(*list.Arguments()[0]);
    return object != nullptr ? std::optional(Add(Op::kSize, {}, MapOf(*object, list)))
                             : std::nullopt;
  }
  const std::optional<ListCall> call = AsListCall(list);
  if (!call || !IsItems(*call->list) || MethodName(list) != "filter") return std::nullopt;
  const uint32_t count = NewVariable().index;
  const Id loop = Visit(*call->visitor, nullptr, [&](Id passes, const Loop&) {
    return Add(Op::kIf, {passes, Increment(count), Sequence()});
  });
  return Sequence({Set(count, Constant(Value::Number(0))), loop, Get(count)});
}

RoutineReader::Id RoutineReader::ReadListCall(const Node& call, const ListCall& list_call) {
  const std::string method = MethodName(call);
  if (IsAmong(method, "first last")) {
    const Id last = Add(Op::kSubtract, {Add(Op::kCount), Constant(Value::Number(1))});
    return Add(Op::kItemAt, {method == "last" ? last : Constant(Value::Number(0))});
  }
  if (list_call.only_visits && (call.parent->is(Kind::kExpressionStatement))) {
    return Visit(*list_call.visitor, nullptr, [](Id result, const Loop&) { return result; });
  }
  const uint32_t result = NewVariable().index;
  if (method == "reduce") {
    const Id start = Set(result, ReadExpression(*call.Arguments().back()));
    const auto keep = [&](Id next, const Loop&) { return Set(result, next); };
    return Sequence({start, Visit(*list_call.visitor, Passing(Get(result)), keep), Get(result)});
  }
  if (!IsAmong(method, "some any every all find detect")) throw Unfit{&call};
  const bool finds = IsAmong(method, "find detect");
  const bool every = IsAmong(method, "every all");
  const Id loop = Visit(*list_call.visitor, nullptr, [&](Id passes, const Loop& own) {
    const Id found = Set(result, finds ? Get(own.item.value()) : Constant(Value::Bool(!every)));
    const Id stop = Sequence({found, Add(Op::kLeave, {}, own.end)});
    return Add(Op::kIf, {every ? Add(Op::kNot, {passes}) : passes, stop, Sequence()});
  });
  return Sequence({Set(result, Constant(finds ? Value() : Value::Bool(every))), loop, Get(result)});
}

RoutineReader::Id RoutineReader::Increment(uint32_t variable) {
  return Set(variable, Add(Op::kAdd, {Get(variable), Constant(Value::Number(1))}));
}

RoutineReader::Id RoutineReader::Visit(const Node& visitor, const Argument& first,
                                       const std::function<Id(Id, const Loop&)>& use) {
  const uint32_t index = NewVariable().index;
  const auto turn = [&](const Loop& loop) {
    const Argument list = [](const Node& parameter) -> Id { throw Unfit{&parameter}; };
    std::vector<Argument> arguments = {Passing(Get(loop.item.value())), Passing(Get(index)), list};
    if (first) arguments.insert(arguments.begin(), first);
    return use(Inline(visitor, arguments), loop);
  };
  return Sequence(
      {Set(index, Constant(Value::Number(0))),
       Repeat(visitor, /*over_items=*/true, turn, [&](const Loop&) { return Increment(index); })});
}

RoutineReader::Argument RoutineReader::Passing(Id value) {
  return [this, value](const Node& parameter) { return Bind(parameter, value); };
}

const Node& RoutineReader::FunctionAt(const Node& callee) {
  if (callee.IsFunction()) return callee;
  const Node* function = callee.is(Kind::kIdentifier) ? callee.variable->Definition() : nullptr;
  if (function == nullptr || !function->IsFunction() ||
      callee.variable->binding == Variable::Binding::kParameter) {
    throw Unfit{&callee};
  }
  if (OwnerOf(*callee.variable) == nullptr) {
    // The script may never have got as far as to define it.
    ReadOuter(callee, std::string(callee.text) + ".length");
  } else if (!function->is(Kind::kFunctionDeclaration) && !IsAssignedAt(callee)) {
    throw Unfit{&callee};
  }
  return *function;
}

RoutineReader::Id RoutineReader::Inline(const Node& callee,
                                        const std::vector<Argument>& arguments) {
  const Node& function = FunctionAt(callee);
  if (!IsSelfContained(function) || std::ranges::count(calls_, &function, &Call::function) != 0) {
    throw Unfit{&callee};
  }
  const Id prologue = Sequence();
  calls_.push_back({&function, prologue, labels_++});
  for (size_t i = 0; const Node* parameter : function.Parameters()) {
    Append(prologue,
           i < arguments.size() ? arguments[i++](*parameter) : Bind(*parameter, Constant({})));
  }
  const Node& body = function.Get(Role::kBody);
  Id result = 0;
  if (body.is(Kind::kBlock)) {
    result = Sequence({ReadBody(function), Get(calls_.back().result->index)});
  } else {
    result = Sequence({prologue, ReadExpression(body)});
  }
  calls_.pop_back();
  std::erase_if(variables_, [&](const auto& entry) { return entry.first->owner == &function; });
  return result;
}

}  // namespace quern::optimize
