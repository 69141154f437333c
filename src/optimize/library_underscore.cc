// Underscore's functions.
#include <array>
#include <utility>

#include "optimize/library.h"
#include "optimize/list_operation.h"

namespace quern::optimize {
namespace {

using Class = Object::Class;
using Model = Values (*)(Interpreter&, const Arguments&);

template <typename Entry, size_t kSize>
const Entry* FindIn(const std::array<std::pair<std::string_view, Entry>, kSize>& table,
                    std::string_view name) {
  for (const auto& [names, entry] : table) {
    if (IsAmong(name, names)) return &entry;
  }
  return nullptr;
}

const ListOperation* FindOperation(std::string_view name) {
  using enum ListOperation::Visitor;
  using Yield = ListOperation::Yield;
  static constexpr auto kOperations = std::to_array<std::pair<std::string_view, ListOperation>>({
      {"each forEach", {kIgnored, Yield::kList}},
      {"map collect pluck", {kMap, Yield::kResults}},
      {"mapObject", {kMap, Yield::kResultsByName}},
      {"filter select reject where", {kTest, Yield::kItems}},
      {"find detect findWhere", {kTest, Yield::kItem, kUndefined}},
      {"findIndex findLastIndex", {kTest, Yield::kPrimitive, kNumber}},
      {"some any every all", {kTest, Yield::kPrimitive, kBoolean}},
      {"reduce foldl inject reduceRight foldr", {kFold, Yield::kPrimitive, kUndefined}},
      {"sortBy", {kKey, Yield::kItems}},
      {"min max", {kKey, Yield::kItem, kNumber}},
      {"groupBy", {kKey, Yield::kGroups}},
      {"indexBy", {kKey, Yield::kItemsByName}},
      {"countBy", {kKey, Yield::kCounts}},
      {"contains includes include isEmpty", {kNone, Yield::kPrimitive, kBoolean}},
      {"size", {kNone, Yield::kPrimitive, kNumber}},
      {"compact difference drop initial intersection rest tail toArray values without",
       {kNone, Yield::kItems}},
  });
  return FindIn(kOperations, name);
}

// {name: "buy"} in place of a function.
Values MatchAgainst(Interpreter& interpreter, Object& wanted, const Values& items) {
  Heap& heap = interpreter.heap();
  Heap::Test(heap.Contents(Values::Of(wanted)));
  // Only a wanted value of undefined tells a missing member from a projected one.
  if (!wanted.unnamed.empty() || wanted.contents.MayBe(kUndefined | kUnknown)) heap.Show(items);
  for (const auto& field : wanted.fields)
    Heap::Test(interpreter.Get(items, Key::Named(field.first)));
  return Values::Of(kBoolean);
}

// An iteratee is a function, a name, an object to match, or nothing.
Values ApplyIteratee(Interpreter& interpreter, const Values& iteratee, const Invocation& call) {
  const Values items = call.arguments.At(0);
  Values results = interpreter.Call(iteratee, call);
  if (iteratee.MayBe(kNullish)) results.Add(items);
  Values names = iteratee;
  names.objects.clear();
  names.types &= ~(kNullish | kUnknown);
  if (!names.empty()) {
    results.Add(interpreter.Get(items, Key::Of(names)) | Values::Of(kUndefined));
  }
  for (Object* object : iteratee.objects) {
    if (object->is(Class::kPlain) && !object->escaped) {
      results.Add(MatchAgainst(interpreter, *object, items));
    } else if (!object->IsCallable()) {
      results.Add(interpreter.heap().RunUnknown(items | iteratee));
    }
  }
  return results;
}

Values Apply(Interpreter& interpreter, const ListOperation& operation, const Arguments& arguments) {
  return ApplyListOperation(
      interpreter, operation, arguments.At(0), arguments.WithoutFirst(),
      [&](const Invocation& call) { return ApplyIteratee(interpreter, arguments.At(1), call); });
}

Values Standard(Interpreter& interpreter, std::string_view name, const Arguments& arguments) {
  return CallStandardFunction(interpreter, name, {.arguments = arguments});
}

Values End(Interpreter& interpreter, const Arguments& arguments) {
  const Values items = interpreter.heap().Contents(arguments.At(0));
  interpreter.heap().Coerce(arguments.At(1));
  const Values one = items | Values::Of(kUndefined);
  return arguments.MayHave(1) ? one | interpreter.ArrayOf(items) : one;
}

Values Unique(Interpreter& interpreter, const Arguments& arguments) {
  // The iteratee may follow a flag.
  if (arguments.MayHave(2)) return interpreter.CallUnknown({.arguments = arguments});
  const Values items = interpreter.heap().Contents(arguments.At(0));
  interpreter.heap().Compare(items, items);
  return Apply(interpreter, *FindOperation("filter"), arguments);
}

Values IndexOf(Interpreter& interpreter, const Arguments& arguments) {
  interpreter.heap().Compare(interpreter.heap().Contents(arguments.At(0)), arguments.At(1));
  interpreter.heap().Coerce(arguments.From(0));
  return Values::Of(kNumber);
}

Values Merge(Interpreter& interpreter, const Arguments& arguments) {
  // Anything with a length passes for an array.
  Values all = arguments.From(0);
  while (all.Add(interpreter.heap().Contents(all))) {
  }
  interpreter.heap().Compare(all, all);
  return interpreter.ArrayOf(all);
}

Values Partition(Interpreter& interpreter, const Arguments& arguments) {
  const Values part = Apply(interpreter, *FindOperation("filter"), arguments);
  return PairOf(interpreter, part, part);
}

Values Range(Interpreter& interpreter, const Arguments& arguments) {
  interpreter.heap().Coerce(arguments.From(0));
  return interpreter.ArrayOf(Values::Of(kNumber | kString) | arguments.At(0));
}

Values Clone(Interpreter& interpreter, const Arguments& arguments) {
  const Values source = arguments.At(0);
  Object& copy = interpreter.Allocate(Class::kPlain);
  interpreter.library().CopyMembers(source, copy);
  Values result = Values::Of(copy) | Values::Of(source.types);
  const bool may_be_array = std::ranges::any_of(source.objects, [](const Object* object) {
    return object->is(Class::kArray) || object->is(Class::kData);
  });
  if (may_be_array) result.Add(interpreter.ArrayOf(copy.contents));
  return result;
}

Values Pick(Interpreter& interpreter, const Arguments& arguments) {
  const Values choice = arguments.From(1);
  if (choice.MayBe(kUnknown) || std::ranges::any_of(choice.objects, &Object::IsCallable)) {
    return interpreter.CallUnknown({.arguments = arguments});
  }
  interpreter.heap().Coerce(choice);
  Object& copy = interpreter.Allocate(Class::kPlain);
  interpreter.library().CopyMembers(arguments.At(0), copy);
  return Values::Of(copy);
}

Values Zip(Interpreter& interpreter, const Arguments& arguments) {
  Heap& heap = interpreter.heap();
  const Values first = heap.Contents(arguments.At(0));
  heap.Coerce(first);
  Object& object = interpreter.Allocate(Class::kPlain);
  heap.Fill(object, heap.Contents(first) | heap.Contents(arguments.At(1)));
  return Values::Of(object);
}

Values Has(Interpreter& interpreter, const Arguments& arguments) {
  // An array is a path.
  if (!arguments.At(1).MayBeObject()) return Standard(interpreter, "Object.hasOwn", arguments);
  interpreter.heap().Show(arguments.From(0));
  interpreter.library().TestPresence(Values::Of(kUndefined), {});
  return Values::Of(kBoolean);
}

Values IsOfType(Interpreter& interpreter, const Arguments& arguments) {
  const Values value = arguments.At(0);
  Heap::Test(value);
  if (value.MayBe(kUnknown)) interpreter.heap().RunUnknown({});
  return Values::Of(kBoolean);
}

Values Compare(Interpreter& interpreter, const Arguments& arguments) {
  interpreter.heap().Show(arguments.From(0));
  return Values::Of(kBoolean);
}

Values Chain(Interpreter& interpreter, const Arguments& arguments) {
  Object& chain = interpreter.Allocate(Class::kChain);
  interpreter.heap().Fill(chain, arguments.At(0));
  return Values::Of(chain);
}

const Model* FindModel(std::string_view name) {
  static constexpr auto kModels = std::to_array<std::pair<std::string_view, Model>>({
      {"first head take last", End},
      {"uniq unique", Unique},
      {"indexOf lastIndexOf", IndexOf},
      {"flatten union", Merge},
      {"partition", Partition},
      {"range", Range},
      {"clone", Clone},
      {"pick omit", Pick},
      {"object", Zip},
      {"has", Has},
      {"isArray isBoolean isDate isFunction isNaN isNull isNumber isObject isString isUndefined",
       IsOfType},
      {"isEqual isFinite", Compare},
      {"chain", Chain},
  });
  return FindIn(kModels, name);
}

const std::string_view* FindStandardName(std::string_view name) {
  static constexpr auto kNames = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"keys", "Object.keys"},
      {"pairs", "Object.entries"},
      {"extend extendOwn assign defaults", "Object.assign"},
      {"now", "Date.now"},
  });
  return FindIn(kNames, name);
}

}  // namespace

bool IsUnderscoreFunction(std::string_view name) {
  return FindOperation(name) != nullptr || FindModel(name) != nullptr ||
         FindStandardName(name) != nullptr;
}

Values CallUnderscore(Interpreter& interpreter, std::string_view name, const Arguments& arguments) {
  if (const ListOperation* operation = FindOperation(name)) {
    return Apply(interpreter, *operation, arguments);
  }
  if (const Model* model = FindModel(name)) return (*model)(interpreter, arguments);
  return Standard(interpreter, *FindStandardName(name), arguments);
}

Values CallChainMethod(Interpreter& interpreter, Object& chain, std::string_view name,
                       Arguments arguments) {
  interpreter.heap().Read(chain);
  if (name == "value") return chain.contents;
  if (!IsUnderscoreFunction(name) || name == "has") {
    return interpreter.CallUnknown({.self = Values::Of(chain), .arguments = arguments});
  }
  arguments.fixed.insert(arguments.fixed.begin(), chain.contents);
  return Chain(interpreter, {{CallUnderscore(interpreter, name, arguments)}});
}

}  // namespace quern::optimize
