// Turns conditions and selectors into the tests that a scan can apply.
#pragma once

#include <optional>
#include <span>

#include "exec/context.h"
#include "plan/condition.h"
#include "plan/plan.h"
#include "store/row_tests.h"

namespace quern {

// A row that fails the tests fails what they stand for.
struct BoundTests {
  RowTests tests;
  bool exact = true;  // Whether every other row passes it.

  static BoundTests Always(bool passes) { return {passes ? RowTests() : RowTests(1)}; }
  static BoundTests Unknown() { return {.exact = false}; }
  void And(const BoundTests& other);
  void Or(const BoundTests& other);
};

// Whether a condition with no parts holds for a primitive, or for any object. Unset if that takes
// more of JavaScript's rules than are here.
std::optional<bool> HoldsFor(const Condition& condition, const Value& value);

// `path` is that of the condition within a record of `table`, and `base` is added to the column.
// Unset if it is no column, or if the comparison could throw.
std::optional<BoundTests> BindCondition(const Snapshot& snapshot, Table table, uint32_t base,
                                        std::span<const std::string> path,
                                        const Condition& condition);

BoundTests BindEventSelectors(const Snapshot& snapshot, std::span<const SelectorEntry> entries);

// Whether JavaScript takes each value of a native column for true.
Expression Truthiness(const Shape& column);

// Applies tests to rows that are already read.
Transform KeepPassing(RowTests tests);

}  // namespace quern
