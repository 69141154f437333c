// Loops that visit each item of an array in turn.
#pragma once

#include <optional>
#include <vector>

#include "optimize/scopes.h"

namespace quern::optimize {

// for (i = 0; i < list.length && …; i++), where nothing else changes i meanwhile. The length
// may also be read once, as in `for (var i = 0, n = list.length; i < n; i++)`.
struct CountedLoop {
  const Variable* counter;
  const Node* list;                // An identifier.
  const Node* bound;               // The first test.
  std::vector<const Node*> tests;  // Those after the first.
};

std::optional<CountedLoop> AsCountedLoop(const Node& loop);

// The loop in whose body `member` is list[i], or null.
const Node* LoopThatIndexes(const Node& member);

// Whether a variable is sure to hold an object when `read` is evaluated, because each write stores
// a literal, as in `state = state || {…}`, and one of them comes first.
bool HoldsLiteralAt(const Node& read);

// The object literal that `write` stores, with or without `write ||` before it, or null.
const Node* LiteralStoredBy(const Node& write);

}  // namespace quern::optimize
