// Whether one piece of code surely runs before another, judged from the nesting of statements.
#pragma once

#include "optimize/scopes.h"
#include "optimize/syntax.h"

namespace quern::optimize {

// Whether `later` lies in the statements that can only be reached by evaluating `expression`.
// It may lie in a function that is written there, which the caller must consider.
bool Precedes(const Node& expression, const Node& later);

// Whether a `var` has surely been given a value when `read` is evaluated.
bool IsAssignedAt(const Node& read);

// Whether a variable has surely been given a value when its owner returns.
bool IsAssignedOnReturn(const Variable& variable);

// Whether each read follows a write in the same call of the same function, so that no call sees
// what the variable held before it. A parameter's own binding is not such a write.
bool IsScratch(const Variable& variable);

}  // namespace quern::optimize
