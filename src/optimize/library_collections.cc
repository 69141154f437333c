// The methods of arrays, sets and maps.
#include <unordered_map>

#include "optimize/library.h"
#include "optimize/list_operation.h"

namespace quern::optimize {
namespace {

using Class = Object::Class;

const ListOperation* FindArrayOperation(std::string_view name) {
  using enum ListOperation::Visitor;
  using Yield = ListOperation::Yield;
  static const std::unordered_map<std::string_view, ListOperation> kOperations = {
      {"forEach", {kIgnored, Yield::kPrimitive, kUndefined}},
      {"map", {kMap, Yield::kResults}},
      {"flatMap", {kMap, Yield::kFlatResults}},
      {"filter", {kTest, Yield::kItems}},
      {"find", {kTest, Yield::kItem, kUndefined}},
      {"findLast", {kTest, Yield::kItem, kUndefined}},
      {"findIndex", {kTest, Yield::kPrimitive, kNumber}},
      {"findLastIndex", {kTest, Yield::kPrimitive, kNumber}},
      {"some", {kTest, Yield::kPrimitive, kBoolean}},
      {"every", {kTest, Yield::kPrimitive, kBoolean}},
      {"reduce", {kFold}},
      {"reduceRight", {kFold}},
      {"sort", {kCompare, Yield::kList, 0, true}},
      {"toSorted", {kCompare, Yield::kItems}},
      {"reverse", {kNone, Yield::kList, 0, true}},
      {"toReversed", {kNone, Yield::kItems}},
      {"slice", {kNone, Yield::kItems}},
      {"at", {kNone, Yield::kItem, kUndefined}},
      {"pop", {kNone, Yield::kItem, kUndefined, true}},
      {"shift", {kNone, Yield::kItem, kUndefined, true}},
      {"includes", {kNone, Yield::kPrimitive, kBoolean}},
      {"indexOf", {kNone, Yield::kPrimitive, kNumber}},
      {"lastIndexOf", {kNone, Yield::kPrimitive, kNumber}},
  };
  const auto found = kOperations.find(name);
  return found == kOperations.end() ? nullptr : &found->second;
}

// `key.slice(1)` does not need the items before it.
Values SliceFrom(Interpreter& interpreter, const Invocation& call, uint32_t start) {
  interpreter.heap().Coerce(call.arguments.From(0));
  Values untapped = call.self;
  untapped.taps.clear();
  Values items = interpreter.heap().Contents(untapped);
  for (Tap* tap : call.self.taps) {
    if (Tap* item = tap->ItemsFrom(start)) items.Add(*item);
  }
  return interpreter.ArrayOf(items);
}

Values InsertItems(Interpreter& interpreter, std::string_view name, const Invocation& call) {
  Heap& heap = interpreter.heap();
  const Values items = heap.Contents(call.self);
  const bool adds_at_end = name == "push";
  const size_t first_item = name == "splice" ? 2 : 0;
  if (name == "splice") heap.Coerce(call.arguments.At(0) | call.arguments.At(1));
  if (name == "fill") heap.Coerce(call.arguments.From(1));
  heap.Store(call.self, Key::AnyIndex(), call.arguments.From(first_item));
  if (!adds_at_end) heap.Store(call.self, Key::AnyIndex(), items);
  if (name != "splice") return name == "fill" ? call.self : Values::Of(kNumber);
  heap.Store(call.self, Key::AnyIndex(), Values::Of(kUndefined));
  return interpreter.ArrayOf(items);
}

Values CallOtherArrayMethod(Interpreter& interpreter, std::string_view name,
                            const Invocation& call) {
  Heap& heap = interpreter.heap();
  if (name == "valueOf") return call.self;
  if (name == "concat") {
    return interpreter.ArrayOf(heap.Contents(call.self) | Flatten(heap, call.arguments.From(0)));
  }
  heap.Coerce(call.arguments.From(0));
  if (name == "flat") return interpreter.ArrayOf(FlattenDeeply(heap, heap.Contents(call.self)));
  heap.activity().Spend(Cost::kModerate);
  heap.Coerce(call.self);
  return Values::Of(kString);
}

// Whoever reads an iterator uses it up, so it passes for an array only if it is read at once.
Values IteratorOver(Interpreter& interpreter, const Values& items) {
  const Node& user = *interpreter.heap().place().node->parent;
  const bool read_at_once =
      user.is(Kind::kForOf) || user.is(Kind::kSpread) ||
      (user.role == Role::kArguments && user.parent->Get(Role::kCallee).text == "Array.from");
  return read_at_once ? interpreter.ArrayOf(items) : interpreter.heap().RunUnknown(items);
}

Values CallIteratorMethod(Interpreter& interpreter, std::string_view name, const Values& keys,
                          const Values& values) {
  if (name == "keys") return IteratorOver(interpreter, keys);
  if (name == "values") return IteratorOver(interpreter, values);
  return IteratorOver(interpreter, PairOf(interpreter, keys, values));
}

}  // namespace

std::optional<Values> CallArrayMethod(Interpreter& interpreter, std::string_view name,
                                      const Invocation& call) {
  const ListOperation* operation = FindArrayOperation(name);
  const bool inserts = IsAmong(name, "push unshift splice fill");
  const bool iterates = IsAmong(name, "keys values entries");
  if (operation == nullptr && !inserts && !iterates &&
      !IsAmong(name, "concat flat join toString toLocaleString valueOf")) {
    return std::nullopt;
  }
  if (call.self.empty()) return Values();
  if (inserts) return InsertItems(interpreter, name, call);
  if (iterates) {
    return CallIteratorMethod(interpreter, name, Values::Of(kNumber),
                              interpreter.heap().Contents(call.self));
  }
  if (operation == nullptr) return CallOtherArrayMethod(interpreter, name, call);
  const int64_t start = name == "slice" ? call.arguments.At(0).AsInteger().value_or(0) : 0;
  if (start > 0 && start < Usage::kNone) return SliceFrom(interpreter, call, start);
  return ApplyListOperation(
      interpreter, *operation, call.self, call.arguments,
      [&](const Invocation& item) { return interpreter.Call(call.arguments.At(0), item); });
}

std::optional<Values> CallKeyedMethod(Interpreter& interpreter, std::string_view name,
                                      const Invocation& call) {
  if (!IsAmong(name, "has get add set delete clear forEach keys values entries")) {
    // Other types model some names that these have too, such as toString.
    return call.self.empty() ? std::nullopt : std::optional(interpreter.CallUnknown(call));
  }
  if (call.self.empty()) return Values();
  Heap& heap = interpreter.heap();
  heap.activity().Spend(Cost::kModerate);
  heap.Enumerate(call.self);
  Values keys;
  Values values;
  for (const Object* object : call.self.objects) {
    values.Add(object->unnamed);
    keys.Add(object->is(Class::kMap) ? object->Own(kMapKeys) : object->unnamed);
  }
  if (name == "forEach") {
    interpreter.Call(call.arguments.At(0), {.self = call.arguments.At(1) | interpreter.NoReceiver(),
                                            .arguments = {{values, keys, call.self}}});
    return Values::Of(kUndefined);
  }
  if (IsAmong(name, "keys values entries")) {
    return CallIteratorMethod(interpreter, name, keys, values);
  }
  heap.Compare(keys, call.arguments.At(0));
  if (name == "get") return values | Values::Of(kUndefined);
  if (name != "has") heap.Change(call.self);
  if (name == "add") heap.Store(call.self, Key::AnyIndex(), call.arguments.At(0));
  if (name == "set") {
    heap.Store(call.self, Key::Named(kMapKeys), call.arguments.At(0));
    heap.Store(call.self, Key::AnyIndex(), call.arguments.At(1));
  }
  return name == "add" || name == "set" ? call.self : Values::Of(kBoolean | kUndefined);
}

}  // namespace quern::optimize
