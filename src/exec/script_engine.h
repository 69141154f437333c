// What operators need from JavaScript. src/script implements it, so that nothing here sees V8.
// Every call covers a whole batch. An exception in the script surfaces as a kScript Error.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/vector.h"
#include "exec/columns/column_batch.h"
#include "exec/columns/shape.h"
#include "plan/plan.h"

namespace quern {

// A JavaScript array that the codes of a Vector index. Item 0 is undefined.
class ScriptArray {
 public:
  virtual ~ScriptArray() = default;
  // Adds the rows of a script vector, by reference, and returns the index of the first.
  virtual uint32_t Append(const Vector& values) = 0;
};

// How the result of an accessor is used, which decides what is handed to native code.
enum class Role : uint8_t {
  kTruth,   // A boolean.
  kNumber,  // A number, or else undefined.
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

class RangeLoop {
 public:
  virtual ~RangeLoop() = default;
  // `starts` ends with the end of the last range. The result is in V8.
  virtual Vector Run(ColumnBatch& batch, Indexes starts) = 0;
};

class ScriptEngine {
 public:
  virtual ~ScriptEngine() = default;

  // Loops are compiled when they first run. They must not outlive the engine.
  virtual std::shared_ptr<ElementLoop> MakeLoop(ElementLoopSpec spec) = 0;
  virtual std::shared_ptr<RangeLoop> MakeLoop(RangeLoopSpec spec) = 0;

  virtual std::shared_ptr<ScriptArray> NewArray() = 0;

  // The vectors below are all in V8.
  virtual Vector Flatten(const Vector& values) = 0;
  // A structured clone.
  virtual std::string Serialize(const Vector& values) = 0;
  virtual Vector Deserialize(std::string_view bytes) = 0;
  virtual void AppendJsonLines(const Vector& values, std::string& out) = 0;
  // Whether a merging reducer gives one result however each array of `samples` is split.
  virtual bool Merges(uint32_t callback, const Vector& samples) = 0;
};

}  // namespace quern
