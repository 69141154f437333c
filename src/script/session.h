// The door to V8. One thread of one process may use all this.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "exec/script_engine.h"
#include "plan/plan.h"
#include "store/snapshot.h"

namespace quern {

struct ScriptSetup {
  using Call = std::function<Value(const std::string& name, const Value& argument)>;

  std::string source;
  std::string name;
  std::string params;  // JSON.
  int64_t now = 0;
  uint32_t seed = 0;
  // The source is the optimiser's. It gets `$quern`, and what it logs before a task is dropped.
  bool rewritten = false;
  bool trace = false;
  bool check = false;
  Call call;                      // Runs a function of an extension.
  size_t table_limit = SIZE_MAX;  // See exec/table_limit.h.
};

struct Logs {
  std::vector<std::string> entries;
  uint64_t left_out = 0;
};

// What the script has done to the language's own objects.
enum class Builtins : uint8_t {
  kIntact,
  kReplaced,
  kInherited,  // It has added to Object.prototype.
};

// One script in a fresh context, which shares nothing with any other.
class ScriptSession : public ScriptEngine {
 public:
  // Runs the top level and main(). `snapshot` outlives the session.
  virtual Plan Load(const ScriptSetup& setup, const Snapshot& snapshot) = 0;

  // The plan without its source positions, for comparing.
  virtual const std::string& plan_text() const = 0;
  virtual Builtins builtins() = 0;
  // See CallbackFacts::outer. `function` is Routine::outer.
  virtual Value OuterValues(uint32_t callback, const std::string& function) = 0;
  // Whether a loop has been made that would call a twin or a guard.
  virtual bool uses_derived() const = 0;

  // Makes loops note each callback's input, so that an error can show it. It slows them a little.
  virtual void KeepRecordsForErrors() = 0;

  // Seeds Math.random, and starts the task's trace.
  virtual void StartTask(uint32_t stage, uint32_t index) = 0;
  virtual Logs TakeLogs() = 0;
  // As JSON. See runtime/trace.ts.
  virtual std::string TakeTrace() = 0;
  // Moves what the script has counted into `counters`.
  virtual void TakeCounts(std::map<std::string, double>& counters) = 0;
};

// Where a debugger may attach, on loopback.
struct DebuggerPort {
  uint16_t port = 0;
  bool pause = false;  // At the start of main().
};

// V8 itself. A process can make only one, and it must outlive its sessions.
class ScriptHost {
 public:
  // `out_of_memory` must end the process.
  // With `debugger`, the first session waits until one has attached.
  ScriptHost(uint64_t heap_bytes, void (*out_of_memory)(), std::optional<DebuggerPort> debugger);
  ~ScriptHost();

  std::unique_ptr<ScriptSession> NewSession();

  // For idle moments: does one step of V8's housekeeping, or makes a context for a later query.
  // Returns false if there was nothing to do.
  bool Tidy();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace quern
