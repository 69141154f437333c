#pragma once

#include <functional>
#include <span>
#include <vector>

#include "exec/context.h"

namespace quern {

// A column that a pure expression depends on.
struct Dependency {
  Shape column;
  // If not 0, the column is all numbers, and only floor(value / grain) matters.
  double grain = 0;
};

// Equals `pure`, but evaluates it only on the first row that brings each combination of the
// dependencies. It gives up the table if most rows turn out to need a new entry.
Expression Tabulate(Context& context, std::vector<Dependency> dependencies, Expression pure);

// Like Tabulate, and faster, but numbers in the result may be extras. So it is for tests, and for
// keys that only a GroupTable reads.
Expression TabulateCodes(Context& context, const std::vector<Dependency>& dependencies,
                         const Expression& pure);

// A tabulated expression that calls `function` with the values of `columns`.
Expression TabulateValues(Context& context, const std::vector<Shape>& columns,
                          std::function<Value(std::span<const Value>)> function);

}  // namespace quern
