#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>

#include "optimize/list_calls.h"
#include "optimize/rewrite.h"
#include "plan/routine.h"

namespace quern::optimize {

// Turns a pure callback into a Routine.
//
// An object is made by one literal at the top of the callback, outside any loop, so each has a
// fixed place, and a variable that holds one never holds anything else.
class RoutineReader {
 public:
  // Thrown at the first thing that a routine cannot do.
  struct Unfit {
    const Node* node;
  };

  RoutineReader(const Rewrite& rewrite, const Node& callback)
      : interpreter_(rewrite.interpreter), parts_(rewrite.parts), callback_(callback) {}

  Routine ReadReducer();
  Routine ReadAccessor(Slot::Use use);
  // The expressions, in the callback's scope, whose values kOuter stands for.
  const std::vector<std::string>& outer() const { return outer_; }
  // Whether they mean the same at the top level.
  bool outer_is_global() const { return outer_is_global_; }

 private:
  using Op = Routine::Op::Kind;
  using Id = uint32_t;  // Of an operation.

  struct Place {
    enum class Form : uint8_t { kVariable, kItems, kEmptyObject, kObject, kMap };

    Form form = Form::kVariable;
    uint32_t index = 0;  // Of the variable or the map.
    std::vector<std::pair<std::string, Place*>> fields;
    Id start = 0;           // For an object, the sequence that runs when it is made.
    bool late = false;      // As in Routine::Part.
    bool returned = false;  // Whether a `return` statement makes it.
  };

  // A function that is being written out.
  struct Call {
    const Node* function;
    Id prologue;
    uint32_t end;  // The label that `return` leaves.
    Place* result = nullptr;
  };

  struct Loop {
    const Node* node;
    uint32_t end;
    uint32_t next;
    std::optional<uint32_t> item;  // The variable that goes through the items.
  };

  // What can be assigned to. `before` works out a map's key.
  struct Target {
    Id before;
    std::function<Id()> get;
    std::function<Id(Id)> set;
  };

  // routine_places.cc
  Id Add(Op kind, std::vector<Id> operands = {}, uint32_t index = 0);
  Id Constant(Value value);
  Id Get(uint32_t variable) { return Add(Op::kGet, {}, variable); }
  Id Set(uint32_t variable, Id value) { return Add(Op::kSet, {value}, variable); }
  Id Sequence(std::vector<Id> steps = {}) { return Add(Op::kSequence, std::move(steps)); }
  void Append(Id sequence, Id step) { routine_.ops[sequence].operands.push_back(step); }
  Place& NewVariable();
  Call* OwnerOf(const Variable& variable);
  bool IsLocal(const Variable& variable);
  Place& PlaceOf(const Node& identifier);
  // Null unless `node` names an object or the items.
  Place* ObjectAt(const Node& node);
  bool IsItems(const Node& node);
  Place& FieldOf(Place& object, const Node& member);
  uint32_t MapOf(Place& object, const Node& use);
  static bool IsMapAccess(const Place& object, const Node& member);
  Target TargetOf(const Node& node);
  // Stores the value of `node` in `place`, which it makes if that is null.
  Id Fill(Place*& place, const Node& node, bool returned);
  Routine::Part PartOf(const Place& place, std::set<const Place*>& seen);

  // routine_statements.cc
  Routine Finish();
  Id ReadBody(const Node& function);
  std::optional<Id> ReadObjectStart(const Node& statement);
  Id StartState(const Node& name, const Node& literal);
  Id ReadStatement(const Node& statement);
  Id ReadDeclarator(const Node& declarator);
  Id Bind(const Node& pattern, Id value);
  Id ReadReturn(const Node* value);

  // routine_loops.cc
  using LoopPart = std::function<Id(const Loop&)>;
  Id LeaveUnless(Id condition, uint32_t label);
  // `step` runs after `body`, even if that leaves by Loop::next.
  Id Repeat(const Node& node, bool over_items, const LoopPart& body, const LoopPart& step);
  Id ReadLoop(const Node& loop);
  Id ReadSwitch(const Node& choice);

  // routine_expressions.cc
  Id ReadExpression(const Node& node);
  Id ReadOuter(const Node& root, const std::string& text);
  Id ReadMember(const Node& member);
  Id ReadKey(const Node& member);
  Id ReadBinary(const Node& node);
  Id ReadUnary(const Node& node);
  Id Assign(const Node& node, Id value);
  Id ReadAssignment(const Node& node);
  Id ReadUpdate(const Node& node);

  // routine_calls.cc
  using Argument = std::function<Id(const Node& parameter)>;
  Id ReadCall(const Node& call);
  std::optional<Id> ReadBuiltin(const Node& call);
  std::optional<Id> ReadLength(const Node& list);
  Id ReadListCall(const Node& call, const ListCall& list_call);
  Id Increment(uint32_t variable);
  const Node& FunctionAt(const Node& callee);
  Argument Passing(Id value);
  Id Inline(const Node& callee, const std::vector<Argument>& arguments);
  // Calls `visitor` for each item, after `first` if that is set, and gives its result to `use`.
  Id Visit(const Node& visitor, const Argument& first,
           const std::function<Id(Id, const Loop&)>& use);

  Interpreter& interpreter_;
  const std::map<const Node*, Rewrite::Part>& parts_;
  const Node& callback_;
  Routine routine_;
  std::vector<std::string> outer_;
  bool outer_is_global_ = true;
  std::deque<Place> places_;
  std::map<const Variable*, Place*> variables_;
  std::deque<Call> calls_;
  std::vector<Loop> loops_;
  std::vector<uint32_t> breaks_;  // The labels that `break` leaves.
  uint32_t labels_ = 0;
  uint32_t line_ = 0;
  const Variable* previous_ = nullptr;  // The reducer's first parameter.
  Place* state_ = nullptr;              // What that holds, once it has been used.
};

}  // namespace quern::optimize
