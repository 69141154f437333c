// Sends elements through a plan's steps and callbacks, and sees what is observed of them.
#pragma once

#include <set>
#include <vector>

#include "optimize/interpreter.h"
#include "plan/analysis.h"
#include "plan/plan.h"

namespace quern::optimize {

// One use of a callback.
struct Slot {
  enum class Use : uint8_t {
    kFilter,
    kMap,
    kAccessor,
    kReducer,
    kBatch,   // Takes an array of elements.
    kOpaque,  // Takes a second argument that may be anything, such as `emit`.
  };
  Use use = Use::kAccessor;
  const Node* function = nullptr;
  Frame* start = nullptr;  // Null if the plan never calls it.
  Tap* input = nullptr;
  bool on_records = false;  // Whether only filters and sorts lie between it and the source.
  Values elements;          // That it may be given, without their taps.
  Values result;

  const Activity& activity() const { return *start->activity; }
};

class PlanFlow {
 public:
  // Does the whole analysis. Throws GiveUp.
  PlanFlow(Interpreter& interpreter, const Plan& plan);

  const Plan& plan() const { return plan_; }
  const std::vector<Slot>& slots() const { return slots_; }
  ElementFacts FactsOf(const Slot& slot) const;
  // For each step.
  std::vector<Usage> Usages() const;
  std::set<size_t> StepsThatMayCopy() const;

  // Records that no callback has seen, and a tap for them.
  Values NewRecords();
  Tap& NewTap(const Activity* reader, bool on_records);

 private:
  struct Stage {
    Tap* tap = nullptr;
    // Makes the objects that the step makes.
    Frame* frame = nullptr;
    // For its accessors, and for its reducers. See Refresh.
    Values records;
    Values reducer_records;
    Values reduced;  // The elements that reach its reducers.
  };

  void RunOnce();
  Values ReadRecords();
  Values RunStep(const Step& step, Stage& stage, Values elements);
  Values RunOperator(const Step& step, const Values& elements);
  Values RunGroup(const Step& step, Stage& stage, Values elements);
  void Refresh(Values& elements, Values& records);
  Values Access(const Accessor& accessor, const Values& elements, Slot::Use use);
  Values FollowPath(const std::vector<std::string>& path, Values values);
  Values Reduce(const Reducer& reducer, const Values& elements, bool by_user, int part);
  Values CallSlot(uint32_t index, Slot::Use use, const Values& elements, bool by_user = false);
  Values NewRecord(std::initializer_list<std::pair<const char*, Types>> fields);

  Interpreter& interpreter_;
  Heap& heap_;
  const Plan& plan_;
  std::vector<Slot> slots_;
  std::vector<Stage> stages_;
  Values data_;  // The records of files.
  // These describe the point that the current pass has reached.
  bool on_records_ = true;
  bool is_stored_ = true;
  Values latest_records_;
  bool latest_untouched_ = true;
};

}  // namespace quern::optimize
