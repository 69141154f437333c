// Runs a script on sets of values, down every branch at once.
//
// The order of statements is ignored, so a pass is repeated until no set grows. Calls are told
// apart by their chain of call sites, so a helper's uses do not blur each other.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "optimize/environment.h"
#include "optimize/heap.h"
#include "optimize/script.h"

namespace quern::optimize {

class Library;

// One call, as its callee sees it.
struct Invocation {
  Values self;
  Arguments arguments;
  bool constructs = false;
};

class Interpreter {
 public:
  struct Options {
    bool trusts_builtins = true;
    // Whether to analyse the top level and main(), or only the callbacks.
    bool follows_set_up = true;
    size_t budget = 0;  // Of steps. Any method throws GiveUp once it is spent.
  };

  Interpreter(const Script& script, Options options);
  ~Interpreter();

  const Script& script() const { return script_; }
  Heap& heap() { return heap_; }
  Environment& environment() { return environment_; }
  Library& library() { return *library_; }

  // A new activity, as the frame from which it makes its calls.
  Frame& Begin(Activity activity);
  // A new activity within a fresh call of the closure that `like` is a call of.
  Frame& BeginInside(const Frame& like);
  // One pass over the top level, main() and the functions that have escaped.
  void RunSetUp();
  // The closures of `function` that main() may pass on.
  Values ClosuresOf(const Node& function);
  // Runs `work` as code at `node` in `frame`.
  Values Within(Frame& frame, const Node* node, const std::function<Values()>& work);

  // While `nodes` are set, they evaluate to `values`.
  void Substitute(std::span<const Node* const> nodes, Values values);

  const std::vector<const Node*>& functions_called() const { return functions_called_; }
  const std::vector<Frame*>& FramesOf(const Node& function) { return frames_of_[&function]; }
  // Whether code that may run within a callback looks at an error that it has caught.
  bool inspects_errors() const { return inspects_errors_; }

  // These work in the current frame.
  Values Evaluate(const Node& expression);
  void Assign(const Node& target, const Values& values);
  void BindParameters(const Arguments& arguments);
  Values Get(const Values& from, const Key& key);
  Values Iterate(const Values& iterable);
  Values Call(const Values& callee, const Invocation& call);
  Values CallUnknown(const Invocation& call);
  // The object that the current node makes, or one of several if they have different `part`s.
  Object& Allocate(Object::Class type, int part = 0);
  Values ArrayOf(const Values& items, int part = 0);
  // `this` in a call that has no receiver.
  Values NoReceiver();

 private:
  class Visit;

  // statements.cc
  void Execute(const Node& statement);
  void ExecuteBlock(const Node& block);
  void ExecuteLoopOver(const Node& loop);
  void AssignObjectPattern(const Node& pattern, const Values& values);
  void AssignArrayPattern(const Node& pattern, const Values& values);
  // expressions.cc
  Values EvaluateKind(const Node& node);
  Values EvaluateLiteral(const Node& node);
  Values EvaluateThis(const Node& node);
  Values EvaluateArray(const Node& node);
  Values EvaluateObject(const Node& node);
  Values EvaluateClass(const Node& node);
  Values EvaluateUnary(const Node& node);
  Values EvaluateBinary(const Node& node);
  Values EvaluateAssignment(const Node& node);
  Key EvaluateKey(const Node& key);
  void Set(const Values& into, const Key& key, const Values& values);
  // calls.cc
  Values MakeClosure(const Node& function);
  Values EvaluateCall(const Node& node);
  Arguments EvaluateArguments(const Node& call);
  Values CallMethod(const std::string& name, const Invocation& call);
  Values CallClosure(Object& closure, const Invocation& call);
  bool HasKnownPrototype(const Object& object) const;
  Values PrototypesOf(Object& closure);
  Values Construct(Object& closure, const Arguments& arguments);

  Frame& NewFrame(const Node* function, Frame* outer, Activity* activity);
  Values DefineUnanalysed(const Node& definition);

  const Script& script_;
  Heap heap_;
  std::deque<Activity> activities_;
  std::deque<Frame> frames_;
  std::vector<const Node*> functions_called_;
  std::unordered_map<const Node*, std::vector<Frame*>> frames_of_;
  std::unordered_map<const Node*, Values> closures_of_;
  Frame& top_level_;
  Frame& main_;
  Frame& escaped_;
  Frame* program_;
  Frame* frame_;
  std::unique_ptr<Library> library_;
  Environment environment_;
  std::vector<const Node*> substituted_;
  Values substitute_;
  int depth_ = 0;
  bool inspects_errors_ = false;
};

// Makes a node the current one for as long as it lives.
class Interpreter::Visit {
 public:
  Visit(Interpreter& interpreter, Frame& frame, const Node* node);
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit();

 private:
  Interpreter& interpreter_;
  Frame* frame_;
  Heap::Place place_;
};

}  // namespace quern::optimize
