// A loop runs faster if the fields of a reducer's state are variables while it does.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "optimize/shapes.h"

namespace quern::optimize {

struct HeldField {
  const Variable* owner;
  std::string name;
  std::vector<const Node*> uses;  // The member expressions in the loop.
  bool changed = false;
};

// The fields that nothing can reach during `loop`, a statement of `reducer`, but through their
// uses. `in_place` says whether a function's body is written into the reducer's.
std::vector<HeldField> FindHeldFields(const Shapes& shapes, const Node& reducer, const Node& loop,
                                      const std::function<bool(const Node&)>& in_place);

}  // namespace quern::optimize
