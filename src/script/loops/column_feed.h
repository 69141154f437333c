#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "exec/columns/code_map.h"
#include "exec/columns/shape.h"
#include "script/loops/code_unit.h"
#include "script/loops/shared_buffer.h"

namespace quern {

// One column, as generated code sees it: an array of codes, an array of numbers, and a table of
// the strings. A string is made once, and not for each row. The code of an array or an object is
// the complement of the place of its JSON text, since each row needs an object of its own.
class ColumnFeed {
 public:
  ColumnFeed(Scope& scope, const Shape& column, size_t capacity);

  // Expressions in the row number `i`.
  std::string Read(CodeUnit& unit) const;
  std::string IsTrue(CodeUnit& unit) const;
  std::string IsObject(CodeUnit& unit) const;
  std::string IsNested(CodeUnit& unit) const { return CodeAt(unit) + " < 0"; }
  // Read() == text, or ===.
  std::string Equals(CodeUnit& unit, std::string_view text, bool strict) const;

  void Load(Scope& scope, const Vector& vector);

 private:
  std::string CodeAt(CodeUnit& unit) const;
  void Translate(Scope& scope, const Vector& vector);

  Shape column_;
  std::optional<SharedBuffer> codes_;
  std::optional<SharedBuffer> numbers_;
  v8::Global<v8::Value> table_;  // For a script column, its one item is the array of values.
  // The codes below this are their own places in the table: all of a small dictionary.
  uint32_t fixed_ = kFirstEntry;
  uint32_t table_size_ = 0;
  CodeMap places_;
  Buffer<uint32_t> dictionary_codes_;  // Those in the table, beyond the fixed ones.
  uint64_t extras_id_ = 0;
  bool all_new_ = false;  // Whether the last batch repeated no string, as under tabulation.
  uint32_t passing_ = 0;  // Entries of the table that later batches are unlikely to need.
};

}  // namespace quern
