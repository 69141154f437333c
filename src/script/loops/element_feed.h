#pragma once

#include <list>
#include <map>
#include <string>

#include "exec/columns/column_batch.h"
#include "exec/columns/shape.h"
#include "script/loops/column_feed.h"
#include "script/loops/sparse_feed.h"

namespace quern {

// Writes the code that builds elements from columns, and loads the columns that this code reads.
class ElementFeed {
 public:
  ElementFeed(const Snapshot& snapshot, size_t capacity)
      : snapshot_(snapshot), capacity_(capacity) {}

  const Snapshot& snapshot() const { return snapshot_; }
  size_t capacity() const { return capacity_; }

  // An expression for the value of `shape` in row `i`.
  std::string Build(CodeUnit& unit, const Shape& shape);
  // `column` is a kColumn, or the kOptional whose presence is wanted.
  ColumnFeed& Column(Scope& scope, const Shape& column);
  // The name of an object that reports a read of any stored property that `guessed` lacks.
  std::string Guard(CodeUnit& unit, const Shape& guessed) const;

  void Load(Scope& scope, ColumnBatch& batch);
  // Runs code that reads the loaded batch.
  JsValue Call(Scope& scope, JsValue loop, std::initializer_list<JsValue> arguments);

 private:
  std::string BuildObject(CodeUnit& unit, const Shape& shape);
  std::string BuildKey(CodeUnit& unit, const Shape& shape);
  std::string BuildProperties(CodeUnit& unit, const Shape& shape);

  const Snapshot& snapshot_;
  size_t capacity_;
  std::map<uint32_t, ColumnFeed> columns_;
  std::list<SparseFeed> sparse_;
};

}  // namespace quern
