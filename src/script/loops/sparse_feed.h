#pragma once

#include <string>

#include "exec/columns/column_batch.h"
#include "script/loops/code_unit.h"

namespace quern {

// The rare properties of whole records, listed row by row, so that they cost by their values.
class SparseFeed {
 public:
  // `names` has one for each of the ascending `columns`.
  SparseFeed(Scope& scope, Buffer<uint32_t> columns, const std::vector<std::string_view>& names);

  // Statements that add the properties of row `i` to `this`.
  std::string Assign(CodeUnit& unit) const;

  void Load(Scope& scope, const ColumnBatch& batch);

 private:
  Buffer<uint32_t> columns_;
  v8::Global<v8::Value> names_;
  // Holds where each row's entries start, each entry's place in `names_`, and each entry's value.
  v8::Global<v8::Array> current_;
};

}  // namespace quern
