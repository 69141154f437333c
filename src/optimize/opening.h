// What a filter does first.
#pragma once

#include <cstdint>
#include <vector>

#include "optimize/interpreter.h"

namespace quern::optimize {

// One thing that a filter does before it can accept an element.
struct Clause {
  enum class Form : uint8_t { kDeclaration, kMustHold, kMustFail };
  Form form;
  const Node* node;  // For kDeclaration, a declaration or a statement that assigns to a variable.
};

struct Opening {
  std::vector<Clause> clauses;
  bool is_all = false;  // Whether the filter does nothing else.
};

Opening OpeningOf(const Node& body);

// Whether `statement` is a declaration, or `name = value`.
bool SetsVariables(const Node& statement);

// Runs a clause in the interpreter's current frame.
void Run(Interpreter& interpreter, const Clause& clause);

}  // namespace quern::optimize
