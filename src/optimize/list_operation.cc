#include "optimize/list_operation.h"

#include <algorithm>

namespace quern::optimize {
namespace {

using Class = Object::Class;
using Visitor = ListOperation::Visitor;
using Yield = ListOperation::Yield;
using Visit = std::function<Values(const Invocation&)>;

Values IndexesOf(const Values& list) {
  const bool only_arrays =
      !list.MayBe(kUnknown) &&
      std::ranges::all_of(list.objects, [](auto* object) { return object->is(Class::kArray); });
  return Values::Of(only_arrays ? kNumber : kNumber | kString);
}

Values Fold(Interpreter& interpreter, const Values& list, const Values& items,
            const Arguments& arguments, const Visit& visit) {
  // An array that nothing else sees carries the results from one pass to the next.
  constexpr int kTotalPart = 2;
  Object& total = interpreter.Allocate(Class::kArray, kTotalPart);
  Heap& heap = interpreter.heap();
  heap.Fill(total, arguments.fixed.size() > 1 ? arguments.At(1) : items | arguments.At(1));
  heap.Fill(total, visit({.self = arguments.At(2) | interpreter.NoReceiver(),
                          .arguments = {{total.contents, items, IndexesOf(list), list}}}));
  return total.contents;
}

Values VisitItems(Interpreter& interpreter, Visitor visitor, const Values& list,
                  const Values& items, const Arguments& arguments, const Visit& visit) {
  Heap& heap = interpreter.heap();
  Values results;
  if (visitor == Visitor::kNone) {
    // They are positions, or values to look for.
    heap.Compare(items, FlattenDeeply(heap, arguments.From(0)));
    heap.Coerce(arguments.From(0));
  } else if (visitor == Visitor::kFold) {
    results = Fold(interpreter, list, items, arguments, visit);
  } else if (visitor == Visitor::kCompare) {
    Heap::Test(items);
    if (arguments.At(0).MayBe(kUndefined)) heap.Coerce(items);
    heap.Coerce(visit({.self = interpreter.NoReceiver(), .arguments = {{items, items}}}));
  } else {
    results = visit({.self = arguments.At(1) | interpreter.NoReceiver(),
                     .arguments = {{items, IndexesOf(list), list}}});
    if (visitor == Visitor::kTest) Heap::Test(results);
    if (visitor == Visitor::kKey) heap.Coerce(results);
  }
  return results;
}

Values ObjectOf(Interpreter& interpreter, const Values& values) {
  Object& object = interpreter.Allocate(Class::kPlain);
  interpreter.heap().Fill(object, values);
  return Values::Of(object);
}

Values Gather(Interpreter& interpreter, Yield yield, const Values& items, const Values& results) {
  switch (yield) {
    case Yield::kItem:
      return items;
    case Yield::kItems:
      return interpreter.ArrayOf(items);
    case Yield::kResults:
      return interpreter.ArrayOf(results);
    case Yield::kFlatResults:
      return interpreter.ArrayOf(Flatten(interpreter.heap(), results));
    case Yield::kResultsByName:
      return ObjectOf(interpreter, results);
    case Yield::kItemsByName:
      return ObjectOf(interpreter, items);
    case Yield::kGroups:
      return ObjectOf(interpreter, interpreter.ArrayOf(items));
    case Yield::kCounts:
      return ObjectOf(interpreter, Values::Of(kNumber));
    default:
      return {};
  }
}

}  // namespace

Values ApplyListOperation(Interpreter& interpreter, const ListOperation& operation,
                          const Values& list, const Arguments& arguments, const Visit& visit) {
  Heap& heap = interpreter.heap();
  heap.activity().Spend(Cost::kModerate);
  const Values items = heap.Contents(list);
  const Values results = VisitItems(interpreter, operation.visitor, list, items, arguments, visit);
  if (operation.reorders) heap.Store(list, Key::AnyIndex(), items | Values::Of(operation.also));
  if (operation.visitor == Visitor::kFold) return results | Values::Of(operation.also);
  if (operation.yield == Yield::kList) return list;
  return Gather(interpreter, operation.yield, items, results) | Values::Of(operation.also);
}

Values Flatten(Heap& heap, const Values& values) {
  Values arrays = {.types = static_cast<Types>(values.types & kUnknown), .taps = values.taps};
  Values rest = values;
  std::erase_if(rest.objects, [&arrays](Object* object) {
    if (object->is(Class::kArray) || object->is(Class::kData) || object->escaped)
      arrays.Add(*object);
    return object->is(Class::kArray);
  });
  return arrays.empty() ? rest : rest | heap.Contents(arrays);
}

Values FlattenDeeply(Heap& heap, const Values& values) {
  Values all = values;
  while (all.Add(Flatten(heap, all))) {
  }
  return all;
}

}  // namespace quern::optimize
