#pragma once

#include <cstdint>
#include <functional>

#include "exec/columns/column_batch.h"
#include "exec/columns/shape.h"
#include "exec/environment.h"
#include "exec/script_engine.h"

namespace quern {

// Gives a value for each row of a batch. It may keep tables from one batch to the next.
using Expression = std::function<Vector(ColumnBatch&)>;

// One operator of a pipeline. It is never given an empty batch.
using Transform = std::function<void(ColumnBatch&)>;

// What all the operators of one query share.
class Context {
 public:
  Context(const TaskEnvironment& environment, ScriptEngine& engine, Projector projector)
      : environment_(environment), engine_(engine), projector_(std::move(projector)) {}

  const TaskEnvironment& environment() const { return environment_; }
  const Snapshot& snapshot() const { return *environment_.snapshot; }
  ScriptEngine& engine() const { return engine_; }
  const Projector& projector() const { return projector_; }

  // A column with a number of its own, for ColumnBatch::Set.
  Shape NewColumn(int holds, const Dictionary* dictionary = nullptr) {
    return Shape::Column(next_column_++, holds, dictionary);
  }

  static constexpr uint32_t kFirstComputedColumn = 1U << 31;

 private:
  const TaskEnvironment& environment_;
  ScriptEngine& engine_;
  Projector projector_;
  uint32_t next_column_ = kFirstComputedColumn;
};

}  // namespace quern
