// What the methods of arrays and Underscore's functions of collections have in common.
#pragma once

#include <cstdint>
#include <functional>

#include "optimize/interpreter.h"

namespace quern::optimize {

struct ListOperation {
  // What becomes of the results of the function that it calls for each item.
  enum class Visitor : uint8_t { kNone, kIgnored, kTest, kKey, kMap, kFold, kCompare };
  enum class Yield : uint8_t {
    kPrimitive,
    kList,  // The one that it was given.
    kItem,
    kItems,
    kResults,
    kFlatResults,
    kResultsByName,
    kItemsByName,
    kGroups,
    kCounts,
  };
  Visitor visitor = Visitor::kNone;
  Yield yield = Yield::kPrimitive;
  Types also = 0;  // Primitives that it may give.
  bool reorders = false;
};

// `arguments` start with the visitor, if there is one, and `visit` calls it.
Values ApplyListOperation(Interpreter& interpreter, const ListOperation& operation,
                          const Values& list, const Arguments& arguments,
                          const std::function<Values(const Invocation&)>& visit);

// The items of the arrays among `values`, with the rest as they are.
Values Flatten(Heap& heap, const Values& values);
// The same, at any depth. Arrays stay among the results, since the depth may be limited.
Values FlattenDeeply(Heap& heap, const Values& values);

}  // namespace quern::optimize
