// What operators need from JavaScript. src/script implements it, so that nothing here sees V8.
// Every call covers a whole batch. An exception in the script surfaces as a kScript Error.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/vector.h"
#include "exec/columns/column_batch.h"
#include "exec/columns/shape.h"
#include "exec/merge_probe.h"
#include "plan/plan.h"

namespace quern {

// A JavaScript array that the codes of a Vector index. Item 0 is undefined.
class ScriptArray {
 public:
  virtual ~ScriptArray() = default;
  // Adds the rows of a script vector, by reference, and returns the index of the first.
  virtual uint32_t Append(const Vector& values) = 0;
  // The array in V8, if this one only stands for it.
  virtual ScriptArray& Resolve() { return *this; }
};

// How the result of an accessor is used, which decides what is handed to native code.
enum class Role : uint8_t {
  kTruth,   // A boolean.
  kNumber,  // A number or a string, or else undefined.
  kKey,     // Any value but an object, which is the script's error.
  kValue,   // Any value.
};

// One fused loop over the elements of a batch.
struct ElementLoopSpec {
  struct Output {
    Accessor accessor;  // A path or a callback.
    Role role = Role::kValue;
    bool guard = false;  // Call the callback's guard in its place.
  };
  Shape input;
  std::vector<Step> steps;  // Filters and maps.
  std::vector<Output> outputs;
  bool keep_elements = false;
};

struct ElementLoopResult {
  Buffer<uint32_t> rows;  // Those that passed the filters, if there are any filters.
  std::vector<Vector> outputs;
  Vector elements;  // In V8.
};

class ElementLoop {
 public:
  virtual ~ElementLoop() = default;
  virtual ElementLoopResult Run(ColumnBatch& batch) = 0;
};

// A loop over consecutive ranges of a batch's rows, which yields a value for each range.
struct RangeLoopSpec {
  enum class Call : uint8_t {
    kArray,     // The items.
    kObject,    // An object with an entry for each item, which is a key and a value.
    kUser,      // callback(undefined, items)
    kItems,     // callback([], items)
    kPartials,  // callback(items, []), or the only item.
  };
  Shape input;
  Call call = Call::kArray;
  uint32_t callback = 0;
  bool use_twin = false;
  bool reads_previous = false;
};

// A user with more events than this is fed in several calls, if the reducer reads its state.
constexpr uint32_t kMaxItemsPerCall = 1'000'000;

class RangeLoop {
 public:
  virtual ~RangeLoop() = default;
  // `starts` ends with the end of the last range. The result is in V8.
  virtual Vector Run(ColumnBatch& batch, Indexes starts) = 0;
};

// Keys and their values, in key order, for mapReduce's reducer.
struct ValueRuns {
  Vector keys;
  Buffer<uint32_t> starts;  // One more than keys.
  Vector values;            // In V8.
  bool open = false;        // Whether the next runs may go on with the last key.
  bool continued = false;   // Whether the first key is the last one of the runs before.
};

// A step or a source that the runtime runs, and that yields any number of elements for its input.
// See script/runtime/operator.ts. The input is either pushed, or fetched through `more`.
class ScriptOperator {
 public:
  struct Output {
    Vector elements;  // In V8.
    Vector keys;      // One for each element, if the operator emits pairs.
  };
  using MoreRuns = std::function<std::optional<ValueRuns>()>;

  virtual ~ScriptOperator() = default;

  // `room` is how much it may hold: bytes of pairs to combine, or values of one key.
  virtual void Start(uint32_t task, uint64_t room, MoreRuns more) = 0;
  // Takes elements in V8, or nothing at the end of the input. Pull must have run dry.
  virtual void Push(const Vector* elements) = 0;
  // About `rows` elements, or nothing if it needs more input or has ended.
  virtual std::optional<Output> Pull(uint32_t rows) = 0;
};

// A module of routines/wasm.h, as machine code. A trap is a kScript Error.
class WasmInstance {
 public:
  virtual ~WasmInstance() = default;
  virtual char* memory() const = 0;
  virtual void Run(uint32_t first, uint32_t second) = 0;
};

class ScriptEngine {
 public:
  virtual ~ScriptEngine() = default;

  // Loops are compiled when they first run. They must not outlive the engine.
  virtual std::shared_ptr<ElementLoop> MakeLoop(ElementLoopSpec spec) = 0;
  virtual std::shared_ptr<RangeLoop> MakeLoop(RangeLoopSpec spec) = 0;

  virtual std::shared_ptr<ScriptOperator> MakeOperator(uint32_t index) = 0;

  // `read_only` says that the reducer leaves its items unchanged.
  virtual std::shared_ptr<MergeProbe> MakeProbe(uint32_t callback, bool read_only) = 0;
  virtual std::shared_ptr<ScriptArray> NewArray() = 0;
  virtual void CollectGarbage() = 0;

  virtual std::unique_ptr<WasmInstance> Instantiate(std::string_view module,
                                                    std::function<void(uint32_t)> host) = 0;
  // `text` is an expression for the script's top level.
  virtual std::function<Value(const Value&)> MakeFunction(const std::string& text) = 0;

  // The vectors below are all in V8.
  virtual Vector Flatten(const Vector& values) = 0;
  // A structured clone. The array lets go of the values, whose strings may grow as they are read.
  virtual std::string Serialize(const Vector& values) = 0;
  virtual Vector Deserialize(std::string_view bytes) = 0;
  virtual void AppendJsonLines(const Vector& values, std::string& out) = 0;
};

}  // namespace quern
