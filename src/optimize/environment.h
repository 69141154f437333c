// The variables of the calls that a script may make.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "optimize/heap.h"
#include "optimize/script.h"

namespace quern::optimize {

struct Cell {
  Values values;
  bool changed_late = false;  // After main() has returned, other than by the call that owns it.
  bool seeded = false;
};

// Stands for all the calls of a closure that are made through one chain of call sites.
struct Frame {
  const Node* function = nullptr;  // Null for the frame in which an activity starts.
  Frame* outer = nullptr;          // Where the closure was made, unless that was not analysed.
  Frame* caller = nullptr;
  const Object* closure = nullptr;
  Activity* activity = nullptr;
  std::vector<Cell> cells;
  Values self;
  Values result;
  std::map<std::pair<const void*, int>, Object*> objects;  // By place, and a number within it.
  std::map<std::pair<const Node*, const Object*>, Frame*> callees;
};

class Environment {
 public:
  struct Sources {
    // What a global holds before the script runs, unless it is not one that the library models.
    std::function<std::optional<Values>(std::string_view name)> predefined;
    // The value of a function or a constant expression in code that is not analysed.
    std::function<Values(const Node& definition)> constant;
  };

  // Without `program`, the code that runs before the callbacks is not analysed. Only its
  // functions and constants are then known.
  Environment(const Script& script, Heap& heap, Frame* program, Sources sources);

  Values Read(const Node& identifier, Frame& frame);
  void Write(const Variable& variable, Frame& frame, const Values& values);

  Object& global() { return global_; }
  // Members of the global object. Each is false if `name` is not one of the script's variables.
  bool ReadGlobal(const std::string& name, Values& result);
  bool WriteGlobal(const std::string& name, const Values& values);
  // Lets unknown code reach every global, as when it is compiled from a string.
  void ExposeAll();
  // To be called on each pass.
  void EscapeExposed();

  // Whether a global only carries values within one call, so that each activity may have its own.
  bool IsScratchGlobal(const Variable& variable);

 private:
  bool IsSpelled(const Variable& variable) const;
  bool IsExposed(const Variable& variable) const;
  bool MayBeUnset(const Node& identifier, const Frame* owner);
  Values ReadCell(const Variable& variable, Frame& owner);
  void WriteCell(const Variable& variable, Frame& owner, bool own, const Values& values);
  Values ReadUnanalysed(const Variable& variable);
  Values Predefined(const Variable& variable) const;
  const Variable* FindGlobal(const std::string& name);

  const Script& script_;
  Heap& heap_;
  Frame* program_;
  Sources sources_;
  Object& global_;
  bool global_reached_ = false;
  bool all_exposed_ = false;
  std::unordered_map<const Variable*, bool> is_scratch_;
  std::unordered_map<const Variable*, bool> assigned_on_return_;
  std::unordered_map<const Node*, bool> assigned_at_;
  // By activity. Code that escaped can run within any other, so all of it shares the null one.
  std::map<std::pair<const Activity*, const Variable*>, Values> scratch_;
  std::unordered_map<const Variable*, Values> unanalysed_;
};

}  // namespace quern::optimize
