
#include "plan/routine.h"

// The passes that change a script, in the order in which they run. Each reads the finished
// analysis and adds to the edits.
#pragma once

#include <span>
#include <vector>

#include "optimize/interpreter.h"
#include "optimize/plan_flow.h"
#include "optimize/printer.h"
#include "plan/analysis.h"

namespace quern::optimize {

struct Rewrite {
  // An expression that MemoizeParts has replaced, as a function of `operand`.
  struct Part {
    const Node* operand;
    Routine::Function function;
  };

  Interpreter& interpreter;
  PlanFlow& flow;
  Edits edits;
  std::map<const Node*, Part> parts;  // Those that need only the top level's variables.
};

// Whether the script could not tell its rewritten self from the original.
bool MayRewrite(Interpreter& interpreter);

// Turns `"plan" in e.properties` and its kin into tests of the value. Where it cannot, it marks the
// properties as used whole, so it must run before any usage is read.
void RewritePresenceTests(Rewrite& rewrite);

// Evaluates costly functions of one time or string once for each day, hour or string.
void MemoizeParts(Rewrite& rewrite, std::vector<CallbackFacts>& callbacks);

// Lets a callback and its helpers do without the Dates that they only ask for their parts.
void ReplaceDates(Rewrite& rewrite, size_t slot, const CallbackFacts& facts);

// Lets the mappers of flatMap and mapReduce split their text with $quern.split.
void ReplaceSplits(Rewrite& rewrite);

// Attaches a guard to a filter, if one would help.
void AttachGuard(Rewrite& rewrite, size_t slot, CallbackFacts& facts);

// Attaches a twin to a reducer, or else sets its obstacle.
void AttachTwin(Rewrite& rewrite, size_t slot, std::span<CallbackFacts> callbacks);

// Gives a callback a routine. What that takes from the script may have to be attached.
void FindRoutine(Rewrite& rewrite, size_t slot, CallbackFacts& facts);

// These three change no code. They fill in a filter's tests, a map's fields, and the events that a
// reducer with a twin needs.
void FindTests(Rewrite& rewrite, size_t slot, CallbackFacts& facts);
void FindFields(Rewrite& rewrite, size_t slot, CallbackFacts& facts);
void FindNeededEvents(Rewrite& rewrite, size_t slot, CallbackFacts& facts);

// What the analysis found that `expression` may be, when it runs for `slot`.
Values ValuesIn(Interpreter& interpreter, const Slot& slot, const Node& expression);

// Whether nothing in `usage` of a record is sure to take too many values for a table.
bool HasFewValues(const Usage& usage);
bool IsLikelyTabulated(const Slot& slot, const CallbackFacts& facts);
bool IsCoarse(int64_t grain);

// Runs `work` as code at `node` in `frame` until it finds nothing new.
Values Settle(Interpreter& interpreter, Frame& frame, const Node& node,
              const std::function<Values()>& work);

}  // namespace quern::optimize
