// Reads a callback's tests of stored records as Conditions, which native code can check.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "optimize/rewrite.h"
#include "plan/condition.h"

namespace quern::optimize {

// Code is inert if it has no effect and cannot throw. A Condition's own comparisons may throw, on
// an object or on a join's missing side, so the engine checks for those.
class TestReader {
 public:
  using Path = std::vector<std::string>;

  // Nothing may change the records before the code that is read.
  TestReader(Interpreter& interpreter, const Slot& slot, bool is_join)
      : interpreter_(interpreter), slot_(slot), is_join_(is_join) {}

  // Takes a parameter or a pattern for the part of the record at `path`. False if it cannot.
  bool Bind(const Node& target, const Path& path);
  // Takes items[i], in the loops that count through `items`, for the record.
  void BindItems(const Variable& items) { items_ = &items; }
  // Takes in a statement that sets variables. False unless it is inert, and only the rest of
  // `scope` can see what it stores.
  bool Declare(const Node& statement, const Node& scope);

  struct Found {
    // For a record that fails it, the test is inert and has the other truth value.
    Condition condition;
    // Whether it is also inert, and has the wanted value, for any other record.
    bool exact;
  };
  // What it takes for `test` to be truthy, or to be falsy.
  std::optional<Found> Read(const Node& test, bool truth);
  // The same, for a call of `callee` on the part of the record at `path`.
  std::optional<Found> ReadHelper(const Node& callee, const Path& path, bool truth);

  bool IsInert(const Node& expression);
  std::optional<Path> PathOf(const Node& expression);
  // Whether `path` leads to a record, a join's side or their properties.
  bool IsRecordPart(const Path& path) const;
  // The one primitive that an inert expression gives.
  std::optional<Value> ConstantOf(const Node& expression);

 private:
  bool Store(const Node& target, const Node* value, const Node& scope);
  std::optional<Path> Step(Path path, const std::string& name) const;
  std::optional<Found> ReadLogical(const Node& test, bool truth);

  std::optional<Found> ReadComparison(const Node& test, size_t side, bool truth);
  std::optional<Found> ReadChoice(const Condition& equality, const Node& other);
  bool IsInertName(const Node& identifier) const;
  bool IsInertMember(const Node& member);
  bool IsInertPrimitive(const Node& expression);
  Values ValuesOf(const Node& expression) { return ValuesIn(interpreter_, slot_, expression); }

  Interpreter& interpreter_;
  const Slot& slot_;
  bool is_join_;
  const Variable* items_ = nullptr;
  std::unordered_map<const Variable*, Path> paths_;
  std::unordered_set<const Variable*> stored_;
  int depth_ = 0;  // Of the helpers that are being read.
};

// Whether a function has one parameter, and its body runs when it is called.
bool IsPlainFunctionOfOne(const Node& function);

}  // namespace quern::optimize
