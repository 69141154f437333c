// What the analyses read from events: tests, and values. script/runtime/behavior.ts names them.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "exec/columns/tuple_index.h"
#include "exec/extension.h"

namespace quern {

// Evaluates up to 32 tests, each of which passes the events of any of its names, selectors or
// callbacks.
class EventTests {
 public:
  EventTests(Context& context, const Value& tests, const std::vector<Shape>& keys,
             const Shape& record, const Shape& name);

  // Whether some event of the store may pass some test.
  bool possible() const { return for_all_ != 0 || !by_name_.empty() || !others_.empty(); }
  // For each row, a bit for each test that it passes.
  Buffer<uint32_t> Marks(ColumnBatch& batch) const;

 private:
  uint32_t name_column_;
  uint32_t for_all_ = 0;
  Buffer<uint32_t> by_name_;
  std::vector<std::pair<uint32_t, Expression>> others_;
};

// Numbers the distinct values of some accessors, taken together. Missing counts as null.
class EventValues {
 public:
  // For Column: no accessor gave a value.
  static constexpr uint32_t kNone = UINT32_MAX;

  explicit EventValues(std::vector<Shape> columns);

  bool empty() const { return columns_.empty(); }
  // A number for each row, or nothing without accessors. They hold until the next call.
  Buffer<uint32_t> Number(ColumnBatch& batch);

  // Whether any accessor gave a value.
  bool Defined(uint32_t number);
  // The one accessor's value, or an array for several.
  const Value& At(uint32_t number);
  // As a column, of the values or of their JSON. Any value can be a group's key in that form.
  Vector Column(Indexes numbers, bool as_json);

 private:
  std::vector<Shape> columns_;
  Value none_;
  std::unique_ptr<TupleIndex> index_;
  std::vector<Value> values_;  // Undefined until asked for.
  std::shared_ptr<Extras> extras_;
  Buffer<uint32_t> codes_;  // Of `extras_`, or 0.
};

// The input of one analysis: whole users' events, or a join's rows that have an event.
class EventInput {
 public:
  // Binds the step's keys, and notes its summary for the run.
  EventInput(Context& context, const Step& step, StageBuilder& builder);

  // `tests` and `keys` are lists from the step's options.
  EventTests Tests(const Value& tests) const;
  EventValues Values(const Value& keys) const;
  const Shape& key(const Value& index) const { return keys_[static_cast<size_t>(index.number())]; }
  const Shape& name() const { return name_; }
  const Shape& time() const { return time_; }

 private:
  Context& context_;
  std::vector<Shape> keys_;
  Shape record_;
  Shape name_;
  Shape time_;
};

}  // namespace quern
