#pragma once

#include <exception>
#include <optional>
#include <string>

#include "exec/columns/column_batch.h"
#include "exec/columns/shape.h"
#include "script/loops/code_unit.h"
#include "script/loops/shared_buffer.h"

namespace quern {

// Some properties of whole records, listed row by row. They cost by their values, and a text costs
// nothing until a record that has it is built.
class SparseFeed {
 public:
  // `shape` is a kProperties, and `properties` ascend.
  SparseFeed(Scope& scope, const Snapshot& snapshot, const Shape& shape, Indexes properties,
             size_t capacity);

  // Statements that add the properties of row `i` to `this`.
  std::string Assign(CodeUnit& unit) const;

  void Load(Scope& scope, const ColumnBatch& batch);
  // Throws what kept a text from being read, which could not be thrown through V8.
  void Check();

 private:
  static void Text(const v8::FunctionCallbackInfo<v8::Value>& arguments);

  Buffer<uint32_t> columns_;
  v8::Global<v8::Value> names_;
  v8::Global<v8::Value> text_;
  SharedBuffer begins_;
  SharedBuffer ends_;
  // The cells as two typed arrays, which are replaced if they are too short.
  v8::Global<v8::Array> current_;
  std::optional<SharedBuffer> codes_;
  std::optional<SharedBuffer> numbers_;
  size_t room_ = 0;
  RecordCells records_;
  std::exception_ptr failure_;
};

}  // namespace quern
