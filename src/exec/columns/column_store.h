#pragma once

#include <cstdint>
#include <memory>

#include "base/bytes.h"
#include "base/vector.h"
#include "exec/columns/code_map.h"
#include "exec/context.h"

namespace quern {

// A column that grows from batch to batch.
class ColumnStore {
 public:
  ColumnStore(ScriptEngine& engine, const Shape& column);

  void Append(const Vector& vector);
  void Clear();

  const Vector& rows() const { return rows_; }

 private:
  void AppendCodes(const Vector& vector);

  ScriptEngine* engine_;
  Vector rows_;
  std::shared_ptr<Extras> extras_;
  CodeMap own_codes_;
};

// Vectors as bytes, for another task of the same query. Dictionary codes travel as they are.
void WriteVector(const Context& context, const Vector& vector, ByteWriter& out);
Vector ReadVector(const Context& context, ByteReader& in);
// The part of that for a vector that does not live in V8. Throws kCorrupt.
Vector ReadNativeVector(const Snapshot& snapshot, ByteReader& in);

}  // namespace quern
